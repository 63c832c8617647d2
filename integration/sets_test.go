package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
	"github.com/hawser-dev/hawser/starter"
)

func (w *world) untilInSet(set string, count int) {
	w.t.Helper()
	w.eventually("the set is listed", func() bool {
		listed, err := w.resources.List(w.t.Context(), starter.Filter{Set: set, Phases: []api.Phase{api.PhaseReady}})
		return err == nil && len(listed) == count
	})
}

func TestASetIsKeptUntilTakenOver(t *testing.T) {
	w := sharedOnly(t, pollSeldom)
	j := classic("a")
	w.expect(api.OutcomeCreated, w.apply(j.yaml(), "--set", "old"))
	w.untilInSet("old", 1)
	changed := j.topic("b").yaml()
	assert.Equal(t, api.ReasonManagementConflict, w.expect(api.OutcomeRefused, w.with("plan", changed, "--set", "new")).Reason)
	assert.Equal(t, api.ReasonManagementConflict, w.expect(api.OutcomeFailed, w.apply(changed, "--set", "new")).Reason)
	w.expect(api.OutcomeUnchanged, w.apply(j.yaml()))
	assert.Equal(t, "old", w.status(j.id()).Set)

	assert.Contains(t, w.expect(api.OutcomeUnchanged, w.with("plan", j.yaml(), "--set", "new", "--take-over")).Message, `from set "old" to set "new"`)
	w.expect(api.OutcomeUnchanged, w.apply(j.yaml(), "--set", "new", "--take-over"))
	// Whether or not the list has caught up, the old set's prune spares it.
	assert.Zero(t, w.apply(classic("b").yaml(), "--set", "old", "--prune").code)
	assert.Equal(t, "new", w.status(j.id()).Set)
	assert.Equal(t, 2, w.sent())
}

func TestPruningAndItsPlan(t *testing.T) {
	w := sharedOnly(t, pollSeldom)
	kept, dropped := classic("kept"), classic("dropped")
	abandoned := classic("abandoned").annotate(api.AnnotationDeletionPolicy, "abandon")
	w.expect(api.OutcomeCreated, w.apply(kept.yaml()+dropped.yaml()+abandoned.yaml(), "--set", "repo"))
	w.expect(api.OutcomeCreated, w.apply(classic("theirs").yaml(), "--set", "repo2"))
	w.create(classic("loose"))
	w.untilInSet("repo", 3)
	writes := w.sent()
	pruning := func(command, manifests string, flags ...string) outcome {
		return w.with(command, manifests, append(flags, "--set", "repo", "--prune")...)
	}

	for command, refusal := range map[string]api.Outcome{"plan": api.OutcomeRefused, "apply": api.OutcomeFailed} {
		got := pruning(command, kept.yaml(), "--max-deletes", "1")
		assert.Equal(t, map[string]api.Outcome{"kept": api.OutcomeUnchanged, "dropped": refusal, "abandoned": refusal}, got.outcomes(), got)
		assert.Equal(t, 1, got.code)
		assert.Equal(t, 2, pruning(command, "{apiVersion: v1, kind: List, items: []}").code, "an empty input")
	}
	failing := pruning("apply", kept.yaml()+classic("theirs").yaml())
	assert.Equal(t, map[string]api.Outcome{"kept": api.OutcomeUnchanged, "theirs": api.OutcomeFailed}, failing.outcomes())
	assert.Contains(t, failing.err, "nothing was pruned")

	planned := pruning("plan", kept.yaml(), "--detailed-exitcode")
	assert.Equal(t, map[string]api.Outcome{"kept": api.OutcomeUnchanged, "dropped": api.OutcomeDelete, "abandoned": api.OutcomeDelete}, planned.outcomes())
	assert.Equal(t, 3, planned.code)
	assert.Contains(t, planned.out, "would drain job "+w.newest(dropped).ID)
	assert.Contains(t, planned.out, "leave it as it is in the cloud")
	require.Equal(t, writes, w.sent())

	pruned := pruning("apply", kept.yaml(), "--max-deletes", "2")
	assert.Equal(t, map[string]api.Outcome{"kept": api.OutcomeUnchanged, "dropped": api.OutcomeDeleted, "abandoned": api.OutcomeAbandoned}, pruned.outcomes())
	assert.Equal(t, dataflow.Drained, w.newest(dropped).State)
	assert.Equal(t, writes+1, w.sent())
}

func TestPruningGoesByCloudPath(t *testing.T) {
	w := sharedOnly(t, pollSeldom)
	j := classic("moved")
	w.expect(api.OutcomeCreated, w.apply(j.yaml(), "--set", "repo"))
	w.untilInSet("repo", 1)
	// The same job under another object is refused, and never deleted for its old object's absence.
	w.expect(api.OutcomeRefused, w.with("plan", j.in("elsewhere").yaml(), "--set", "repo", "--prune"))
	w.expect(api.OutcomeFailed, w.apply(j.in("elsewhere").yaml(), "--set", "repo", "--prune"))
	assert.Equal(t, 1, w.sent())
}
