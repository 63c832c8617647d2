package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/hawser-dev/hawser/api"
)

// largestReport bounds the results in one payload, well under Temporal's limit.
const largestReport = 1400 << 10

// book keeps a request's results, and the order in which they changed, for the progress query.
type book struct {
	results  []api.Result
	changes  []int
	warnings []string
}

func openBook(ctx workflow.Context) (*book, error) {
	b := &book{}
	return b, workflow.SetQueryHandler(ctx, api.QueryProgress, b.progress)
}

// add gives the new result's line.
func (b *book) add(result api.Result) int {
	b.results = append(b.results, result)
	b.changes = append(b.changes, len(b.results)-1)
	return len(b.results) - 1
}

func (b *book) addAll(results []api.Result) {
	for _, result := range results {
		b.add(result)
	}
}

// set records a reply. The line keeps its ID, and its object once it has one: a refusal names the owner instead.
func (b *book) set(line int, result api.Result) {
	before := b.results[line]
	result.ID = before.ID
	if before.Name != "" {
		result.Object = before.Object
	}
	b.results[line] = result
	b.changes = append(b.changes, line)
}

func (b *book) progress(query api.ProgressQuery) (api.Progress, error) {
	page := api.Progress{Total: len(b.results), Results: []api.Result{}, Cursor: min(max(query.After, 0), len(b.changes))}
	given := map[int]bool{}
	for size := 0; page.Cursor < len(b.changes) && size < largestReport; page.Cursor++ {
		// A result that still lacks its object would look like another one later.
		if line := b.changes[page.Cursor]; !given[line] && (b.results[line].Name != "" || b.results[line].Outcome != api.OutcomePending) {
			given[line], size = true, size+sizeOf(b.results[line])
			page.Results = append(page.Results, b.results[line])
		}
	}
	page.More = page.Cursor < len(b.changes)
	return page, nil
}

// report gives every result, or as many as fit, with successes left out first.
func (b *book) report() api.Report {
	kept, size := make([]bool, len(b.results)), 0
	for _, successes := range []bool{false, true} {
		for line, result := range b.results {
			if result.Succeeded() == successes && size < largestReport {
				kept[line], size = true, size+sizeOf(result)
			}
		}
	}
	report := api.Report{Results: []api.Result{}, Warnings: slices.Clone(b.warnings)}
	for line, result := range b.results {
		if kept[line] {
			report.Results = append(report.Results, result)
		} else {
			report.Omitted++
		}
	}
	return report
}

// sizeOf is about the length of a result's JSON.
func sizeOf(result api.Result) int {
	const keys = 130
	return keys + len(result.ID) + len(result.Kind) + len(result.Namespace) + len(result.Name) + len(result.Message)
}
