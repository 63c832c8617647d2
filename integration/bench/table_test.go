//go:build linux

package bench

import (
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
)

var figures table

func TestMain(m *testing.M) {
	code := m.Run()
	figures.print(os.Stdout)
	os.Exit(code)
}

type line struct {
	work, tool string
	samples    []sample
}

// table has the lines of one piece of work together, in the order in which they were first measured.
type table struct{ groups [][]*line }

func (t *table) add(b *testing.B, work, tool string, s sample) {
	b.ReportMetric(0, "ns/op")
	b.Logf("%s: %.2f s, %.1f s of CPU, %.0f calls, %.0f MiB", work, s.seconds, s.cpuSeconds, s.calls, s.peakMiB)
	group := slices.IndexFunc(t.groups, func(lines []*line) bool { return lines[0].work == work })
	if group < 0 {
		group, t.groups = len(t.groups), append(t.groups, nil)
	}
	place := slices.IndexFunc(t.groups[group], func(l *line) bool { return l.tool == tool })
	if place < 0 {
		place, t.groups[group] = len(t.groups[group]), append(t.groups[group], &line{work: work, tool: tool})
	}
	t.groups[group][place].samples = append(t.groups[group][place].samples, s)
}

func (t *table) print(w io.Writer) {
	if len(t.groups) == 0 {
		return
	}
	fmt.Fprintln(w, "\n| Work | Tool | Seconds | Range | ÷ Hawser | CPU seconds | Cloud calls | Peak MiB |\n|---|---|--:|--:|--:|--:|--:|--:|")
	for _, lines := range t.groups {
		work, ours := lines[0].work, lines[0].median()
		for _, l := range lines {
			median, times := l.median(), l.sorted(func(s sample) float64 { return s.seconds })
			fmt.Fprintf(w, "| %s | %s | %.2f | %.2f–%.2f | %.1f | %.1f | %.0f | %.0f |\n", work, l.tool, median.seconds,
				times[0], times[len(times)-1], median.seconds/ours.seconds, median.cpuSeconds, median.calls, median.peakMiB)
			work = ""
		}
	}
}

func (l *line) sorted(figure func(sample) float64) []float64 {
	var values []float64
	for _, s := range l.samples {
		values = append(values, figure(s))
	}
	slices.Sort(values)
	return values
}

func (l *line) median() sample {
	middle := func(figure func(sample) float64) float64 { return l.sorted(figure)[len(l.samples)/2] }
	return sample{
		seconds: middle(func(s sample) float64 { return s.seconds }), cpuSeconds: middle(func(s sample) float64 { return s.cpuSeconds }),
		calls: middle(func(s sample) float64 { return s.calls }), peakMiB: middle(func(s sample) float64 { return s.peakMiB }),
	}
}
