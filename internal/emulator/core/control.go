package core

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"time"
)

func (c *Core) routeControl() {
	for pattern, handle := range map[string]func(*http.Request) (any, error){
		"GET /emulator/counts":    c.getCounts,
		"GET /emulator/calls":     c.getCalls,
		"DELETE /emulator/calls":  func(*http.Request) (any, error) { c.ResetCalls(); return struct{}{}, nil },
		"GET /emulator/faults":    c.getFaults,
		"POST /emulator/faults":   c.postFault,
		"DELETE /emulator/faults": func(*http.Request) (any, error) { c.ClearFaults(); return struct{}{}, nil },
	} {
		c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			value, err := handle(r)
			if err != nil {
				errorReply(Errorf(InvalidArgument, "%v", err)).send(w)
				return
			}
			jsonReply(http.StatusOK, value).send(w)
		})
	}
}

func (c *Core) getCounts(*http.Request) (any, error) {
	type row struct {
		tally
		Count int `json:"count"`
	}
	rows, classes := []row{}, map[Class]int{}
	c.do(func() {
		for key, n := range c.log.totals {
			rows = append(rows, row{key, n})
			classes[key.Class] += n
		}
	})
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.Service, b.Service), cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Status, b.Status))
	})
	return map[string]any{"read": classes[Read], "list": classes[List], "write": classes[Write], "byVerb": rows}, nil
}

func (c *Core) getCalls(r *http.Request) (any, error) {
	q := r.URL.Query()
	calls := c.Calls(Match{
		Service: q.Get("service"), Class: Class(q.Get("class")), Verb: q.Get("verb"),
		Project: q.Get("project"), Name: q.Get("name"),
	})
	return map[string]any{"calls": append([]Call{}, calls...)}, nil
}

// wireFault is a Fault with its delay written as "1.5s".
type wireFault struct {
	Fault
	DelayText string `json:"delay,omitempty"`
	Hits      int    `json:"hits"`
}

func (c *Core) getFaults(*http.Request) (any, error) {
	faults := []wireFault{}
	c.do(func() {
		for _, in := range c.faults {
			faults = append(faults, wireFault{in.fault, in.fault.Delay.String(), in.hits})
		}
	})
	return map[string]any{"faults": faults}, nil
}

func (c *Core) postFault(r *http.Request) (any, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes))
	if err != nil {
		return nil, err
	}
	var f wireFault
	if err := Decode(body, &f); err != nil {
		return nil, err
	}
	if f.Delay, err = time.ParseDuration(cmp.Or(f.DelayText, "0")); err != nil {
		return nil, err
	}
	if err := f.validate(); err != nil {
		return nil, err
	}
	c.Inject(f.Fault)
	return f, nil
}
