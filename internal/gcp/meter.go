package gcp

import (
	"net/http"
	"strings"
	"time"
)

// Call is one HTTP call that has ended.
type Call struct {
	// Service is "dataflow", "dataproc" or "compute", and Access is "read" or "write".
	Service, Access string
	// Status is zero when no answer came.
	Status int
	Took   time.Duration
}

type metered struct {
	called func(Call)
	next   http.RoundTripper
}

func (m metered) RoundTrip(request *http.Request) (*http.Response, error) {
	call := Call{Service: "other", Access: "write"}
	if charge, known := chargeOf(request); known {
		call.Service, _, _ = strings.Cut(charge.rates[0].name, ".")
	}
	if request.Method == http.MethodGet || computeReadPath.MatchString(request.URL.Path) {
		call.Access = "read"
	}
	began := time.Now()
	response, err := m.next.RoundTrip(request)
	if call.Took = time.Since(began); err == nil {
		call.Status = response.StatusCode
	}
	m.called(call)
	return response, err
}
