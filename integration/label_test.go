package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	dp "google.golang.org/api/dataproc/v1"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
	"github.com/hawser-dev/hawser/internal/emulator/dataproc"
)

func TestOnlyDeclaredLabelsChange(t *testing.T) {
	w := sharedOnly(t)
	plain := cluster{name: "pool"}.label("team", "data").label("app.kubernetes.io/name", "Pool")
	assert.NotContains(t, w.createCluster(plain.label("legacy", "x")).Labels, "app.kubernetes.io/name")
	w.editCluster(plain, func(live *dp.Cluster) { live.Labels["theirs"] = "y" })
	labels := func() map[string]string { return w.cloud.Dataproc.Cluster(plain.name).Labels }

	w.expect(api.OutcomeUpdated, w.apply(plain.yaml()))
	assert.NotContains(t, labels(), "legacy")
	assert.Equal(t, []string{"metadata.labels.theirs"}, w.status(plain.id()).Foreign)

	// Once removed, the key is anybody's.
	w.editCluster(plain, func(live *dp.Cluster) { live.Labels["legacy"] = "theirs-now" })
	w.quiet(plain.id())
	w.expect(api.OutcomeUpdated, w.with("label", plain.yaml(), "centre=42", "team-"))
	assert.Subset(t, labels(), map[string]string{"centre": "42", "legacy": "theirs-now", "theirs": "y"})
	assert.NotContains(t, labels(), "team")

	w.expect(api.OutcomeUpdated, w.apply(plain.yaml()))
	assert.NotContains(t, labels(), "centre", "the next apply overrides label")
	assert.Equal(t, 4, w.cloud.Writes())

	for _, refused := range []outcome{w.apply(plain.label("owner", "DataTeam").yaml()), w.with("label", plain.yaml(), "owner=DataTeam")} {
		assert.Equal(t, 2, refused.code, refused)
		assert.Regexp(t, `owner.*lower-case letters`, refused.err+refused.out)
	}
	w.expect(api.OutcomeUnchanged, w.apply(cluster{name: plain.name}.annotate(api.AnnotationLabels, "none").yaml()))
	assert.Equal(t, 4, w.cloud.Writes())
}

func TestAWorkerCanSendNoLabels(t *testing.T) {
	w := sharedOnly(t, func(s *setup) { s.Worker.Labels = api.LabelsNone })
	c, j := cluster{name: "pool"}.label("team", "data"), flex("stream").label("team", "data")
	w.expect(api.OutcomeCreated, w.apply(c.yaml()+j.yaml()))
	w.expect(api.OutcomeUnchanged, w.apply(c.label("team", "other").yaml()+j.label("team", "other").yaml()))
	w.expect(api.OutcomeUnchanged, w.with("plan", c.label("team", "other").yaml()+j.label("team", "other").yaml()))
	w.expect(api.OutcomeFailed, w.with("label", c.yaml()+j.yaml(), "a=b"))
	w.quiet(c.id(), j.id())
	w.requireNoLabelSent()

	w.expect(api.OutcomeUpdated, w.apply(c.annotate(api.AnnotationLabels, "managed").yaml()))
	assert.Equal(t, "data", w.cloud.Dataproc.Cluster(c.name).Labels["team"])
}

func TestLabelSaysWhatItDisturbs(t *testing.T) {
	w := sharedOnly(t)
	stream := classic("stream").label("team", "data")
	w.expect(api.OutcomeCreated, w.apply(stream.yaml()+classic("nightly").from("batch").label("team", "data").yaml()+
		cluster{name: "pool"}.label("team", "data").yaml()+virtualCluster("kube").label("team", "data").yaml()+cluster{name: "other"}.yaml()))
	w.untilListed(5)
	writes := w.cloud.Writes()
	want := map[string]api.Outcome{"stream": api.OutcomeUpdated, "nightly": api.OutcomeFailed, "pool": api.OutcomeUpdated, "kube": api.OutcomeSkipped}

	preview := w.run("", "label", "-l", "team=data", "centre=42", "--dry-run")
	assert.Equal(t, want, preview.outcomes(), preview)
	for _, result := range preview.Results {
		assert.Contains(t, result.Message, map[string]string{
			"stream": "replacement job", "nightly": "batch job", "pool": "in place", "kube": "virtual cluster",
		}[result.Name])
	}
	assert.Equal(t, 2, w.plain("", "label", "-l", "team=data", "centre=42").code, "a selector needs a yes")
	require.Equal(t, writes, w.cloud.Writes())

	done := w.run("", "label", "-l", "team=data", "centre=42", "--yes")
	assert.Equal(t, want, done.outcomes(), done)
	assert.Equal(t, "42", w.untilJobs(stream, 2, dataflow.Running).Labels["centre"])
	assert.Equal(t, "42", w.cloud.Dataproc.Cluster("pool").Labels["centre"])
	assert.Equal(t, writes+2, w.cloud.Writes())
}

func TestRelabelling200ClustersSurvivesAKill(t *testing.T) {
	const count, inFlight = 200, 20
	m := newMachine(t)
	var manifests strings.Builder
	for i := range count {
		c := cluster{name: fmt.Sprintf("pool-%03d", i)}.label("team", "old")
		manifests.WriteString(c.yaml())
		_, err := m.cloud.Dataproc.Add(project, region, &dp.Cluster{ClusterName: c.name, Labels: c.labels})
		require.NoError(t, err)
	}
	first := m.up("-f", writeManifests(t, manifests.String()), "--project", project)
	address, err := first.address()
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		ready := startHawser(t, "get", "--address", address, "-l", "team=old")
		return ready.wait(t) == 0 && strings.Count(ready.out.String(), string(api.ReasonUpToDate)) == count
	}, patience, 2*time.Second)

	// From halfway on, patches take effect and are not answered. The request also changes the label that it selects by.
	unanswered := m.cloud.Inject(emulator.Fault{Kind: emulator.HoldReply, Match: emulator.Match{Verb: dataproc.VerbPatch}, Skip: count / 2})
	relabel := startHawser(t, "label", "--address", address, "-l", "team=old", "team=new", "--yes", "--max-in-flight", fmt.Sprint(inFlight), "-o", "json")
	require.Eventually(t, func() bool { return unanswered.Hits() >= inFlight/2 }, patience, 10*time.Millisecond)
	first.kill()
	unanswered.Release()
	assert.LessOrEqual(t, m.cloud.Writes(), count/2+inFlight)

	m.up("--port", address[strings.LastIndex(address, ":")+1:])
	result := finish(t, relabel)
	assert.Equal(t, map[api.Outcome]int{api.OutcomeUpdated: count}, result.tally(), result)
	for _, live := range m.cloud.Dataproc.Clusters() {
		assert.Equal(t, "new", live.Labels["team"], live.ClusterName)
		assert.Equal(t, 1, m.cloud.Count(emulator.Match{Name: live.ClusterName, Effect: true}), live.ClusterName)
	}
}

func TestARedeliveredRelabelIsStillSelected(t *testing.T) {
	w := sharedOnly(t)
	c := cluster{name: "pool"}.label("team", "old")
	w.createCluster(c)
	command := api.Command{Request: "rename", Selector: "team=old", Labels: map[string]string{"team": "new"}}
	w.eventually("the request is answered", func() bool {
		result, err := w.resources.Send(t.Context(), c.id(), api.VerbLabel, command)
		require.NoError(t, err)
		require.NotEqual(t, api.OutcomeSkipped, result.Outcome, "its own change must not deselect it")
		return result.Outcome == api.OutcomeUpdated
	})
	assert.Equal(t, []string{"labels"}, w.clusterMasks())
}

func TestAKindWithoutLabelsIsRefused(t *testing.T) {
	w := sharedOnly(t)
	const check = `{apiVersion: compute.cnrm.cloud.google.com/v1beta1, kind: ComputeHealthCheck,
metadata: {name: ping}, spec: {location: global, tcpHealthCheck: {port: 80}}}`
	w.expect(api.OutcomeCreated, w.apply(check))
	assert.Contains(t, w.expect(api.OutcomeFailed, w.with("label", check, "a=b")).Message, "has no labels")
	assert.Equal(t, 1, w.cloud.Writes())
}
