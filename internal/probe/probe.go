// Package probe serves the liveness and readiness checks that a supervisor asks for.
package probe

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

// checkTimeout is how long a check may wait for what it depends on.
const checkTimeout = 3 * time.Second

// Check gives the reason why a process is not well, if there is one.
type Check func(context.Context) error

// Serve adds /healthz and /readyz to routes, and serves them until stop is called. It gives the address that it took.
func Serve(address string, routes *http.ServeMux, alive, ready Check) (taken string, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, fmt.Errorf("cannot serve the probes; choose another --listen address: %w", err)
	}
	routes.Handle("GET /healthz", alive)
	routes.Handle("GET /readyz", ready)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), func() { _ = server.Close() }, nil
}

func (c Check) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), checkTimeout)
	defer cancel()
	if err := c(ctx); err != nil {
		http.Error(response, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(response, "ok")
}
