package core

import (
	"strings"
	"time"
)

const (
	defaultMaxCalls = 100_000
	maxLoggedBytes  = 64 << 20
)

// Class says what a call costs and risks.
type Class string

// Classes of call. Every attempt to change something is a Write, whether or not it succeeds.
const (
	Read  Class = "read"
	List  Class = "list"
	Write Class = "write"
)

// Call is one entry of the call log. It is there from the moment that the call arrives.
type Call struct {
	Time    time.Time `json:"time"`
	Method  string    `json:"method"`
	Path    string    `json:"path"`
	Query   string    `json:"query,omitempty"`
	Body    string    `json:"body,omitempty"`
	Service string    `json:"service"`
	Class   Class     `json:"class"`
	Verb    string    `json:"verb"`
	Project string    `json:"project"`
	// Name is the resource's short name, even where the path has an ID.
	Name string `json:"name,omitempty"`
	// Status is the answer, delivered or not; 0 until the call lands.
	Status int `json:"status"`
	// Effect says that the call changed something.
	Effect bool        `json:"effect"`
	Faults []FaultKind `json:"faults,omitempty"`
}

// Match selects the calls that agree with every field that is set.
type Match struct {
	Service      string `json:"service,omitempty"`
	Class        Class  `json:"class,omitempty"`
	Verb         string `json:"verb,omitempty"`
	Project      string `json:"project,omitempty"`
	Name         string `json:"name,omitempty"`
	Method       string `json:"method,omitempty"`
	PathContains string `json:"pathContains,omitempty"`
	// Status and Effect are known only afterwards, so a fault cannot use them.
	Status int  `json:"status,omitempty"`
	Effect bool `json:"effect,omitempty"`
	// Func runs under the emulator's lock, and must not call the emulator.
	Func func(Call) bool `json:"-"`
}

func (m Match) matches(c *Call) bool {
	return agrees(m.Service, c.Service) && agrees(m.Class, c.Class) && agrees(m.Verb, c.Verb) &&
		agrees(m.Project, c.Project) && agrees(m.Name, c.Name) && agrees(m.Method, c.Method) &&
		agrees(m.Status, c.Status) && agrees(m.Effect, c.Effect) &&
		strings.Contains(c.Path, m.PathContains) && (m.Func == nil || m.Func(*c))
}

func agrees[T comparable](want, got T) bool {
	var unset T
	return want == unset || want == got
}

// Calls returns the logged calls that match, in order of arrival.
func (c *Core) Calls(m Match) []Call {
	var found []Call
	c.eachCall(m, func(call *Call) { found = append(found, *call) })
	return found
}

// Count returns how many logged calls match.
func (c *Core) Count(m Match) int {
	n := 0
	c.eachCall(m, func(*Call) { n++ })
	return n
}

// Writes returns how many logged calls tried to change something.
func (c *Core) Writes() int { return c.Count(Match{Class: Write}) }

// ResetCalls empties the call log and its totals.
func (c *Core) ResetCalls() {
	c.do(func() { c.log = callLog{limit: c.log.limit, totals: map[tally]int{}} })
}

func (c *Core) eachCall(m Match, visit func(*Call)) {
	c.do(func() {
		for _, call := range c.log.calls {
			if m.matches(call) {
				visit(call)
			}
		}
	})
}

// callLog keeps the latest calls, and totals for all.
type callLog struct {
	limit  int
	calls  []*Call
	bytes  int
	totals map[tally]int
}

type tally struct {
	Service string `json:"service"`
	Class   Class  `json:"class"`
	Verb    string `json:"verb"`
	Status  int    `json:"status"`
}

func (c *Call) size() int { return len(c.Path) + len(c.Query) + len(c.Body) }

func (l *callLog) add(call *Call) {
	l.calls = append(l.calls, call)
	l.bytes += call.size()
	for l.limit > 0 && (len(l.calls) > l.limit || l.bytes > maxLoggedBytes) {
		l.bytes -= l.calls[0].size()
		l.calls[0] = nil
		l.calls = l.calls[1:]
	}
}

func (l *callLog) finish(call *Call, status int, effect bool) {
	call.Status, call.Effect = status, effect
	l.totals[tally{call.Service, call.Class, call.Verb, status}]++
}
