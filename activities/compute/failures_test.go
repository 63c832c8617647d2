package compute_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	emulated "github.com/hawser-dev/hawser/internal/emulator/compute"
)

var ping = doc("HealthCheck", "ping", everywhere+"tcpHealthCheck: {port: 80}")

func TestALostReplyChangesNothingTwice(t *testing.T) {
	for _, lost := range []emulator.Fault{{Kind: emulator.LoseReply}, {Kind: emulator.FailAfter}, {Kind: emulator.Refuse}} {
		r := newRig(t)
		for outcome, act := range []func() []api.Result{
			func() []api.Result { return r.apply(ping) },
			func() []api.Result {
				return r.apply(doc("HealthCheck", "ping", everywhere+"tcpHealthCheck: {port: 81}"))
			},
			func() []api.Result { return r.request(api.VerbDelete, r.load(ping)) },
		} {
			lost.Match, lost.Count = emulator.Match{Class: emulator.Write}, 1
			r.cloud.Inject(lost)
			r.expect([]api.Outcome{api.OutcomeCreated, api.OutcomeUpdated, api.OutcomeDeleted}[outcome], act())
			assert.Equal(t, outcome+1, r.cloud.Count(emulator.Match{Class: emulator.Write, Effect: true}), lost.Kind)
		}
	}
}

func TestAFailedOperationIsReportedAndTriedAgainUnderANewID(t *testing.T) {
	r := newRig(t)
	r.cloud.Compute.ScriptNext("ping", emulated.Script{Fail: &emulated.Failure{Code: "INVALID_USAGE", Message: "Not today."}})
	assert.Contains(t, r.expect(api.OutcomeFailed, r.apply(ping)).Message, "Not today (INVALID_USAGE)")
	r.run(10 * time.Minute)
	r.quiet()
	assert.Equal(t, 2, r.cloud.Writes())
}

func TestAnOperationThatOutlastsItsWaitIsFollowed(t *testing.T) {
	r := newRig(t)
	r.cloud.Compute.ScriptNext("ping", emulated.Script{Hold: true})
	r.cloud.Inject(emulator.Fault{Kind: emulator.Refuse, Match: emulator.Match{Verb: emulated.VerbWait}})
	assert.Contains(t, r.expect(api.OutcomePending, r.apply(ping)).Message, "waiting for operation")
	require.NoError(t, r.cloud.Compute.Release(global+"healthChecks/ping"))
	r.quiet()
	assert.Equal(t, 1, r.cloud.Writes())
}

func TestADeleteSparesANewerResourceOfTheSameName(t *testing.T) {
	r := newRig(t)
	id := r.expect(api.OutcomeCreated, r.apply(ping)).ID
	stale := api.WriteInput{Action: api.ActionDelete, Resource: r.load(ping)[0], UID: r.states[id].Memory.UID, Token: "t"}
	require.NoError(t, r.cloud.Compute.Delete(id))
	r.seed(id, `{"type": "TCP", "tcpHealthCheck": {}}`)
	_, problem := r.services.Write(t.Context(), stale)
	assert.Nil(t, problem)
	assert.NotNil(t, r.cloud.Compute.Get(id))
}

func TestWritesThatDoNotConvergeHaveACeiling(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.cloud.Compute.Ignore(global+"healthChecks/ping", "tcpHealthCheck.port"))
	assert.Contains(t, r.expect(api.OutcomeFailed, r.apply(ping)).Message, "spec.tcpHealthCheck.port")
	r.run(time.Hour)
	assert.LessOrEqual(t, r.cloud.Writes(), 8, "in the first hour")
	r.run(time.Hour)
	assert.LessOrEqual(t, r.writesOf(func() { r.run(10 * time.Hour) }), 10, "in ten later hours")
}

func TestADeleteInUseWaitsWithoutAStorm(t *testing.T) {
	for _, inOperation := range []bool{false, true} {
		r := newRig(t, func(config *emulator.Config) { config.Compute.RefuseInOperation = inOperation })
		r.expect(api.OutcomeCreated, r.apply(ping))
		r.seed(service, `{"healthChecks": ["`+global+`healthChecks/ping"]}`)
		assert.Contains(t, r.expect(api.OutcomePending, r.request(api.VerbDelete, r.load(ping))).Message, service)
		assert.LessOrEqual(t, r.writesOf(func() { r.run(10 * time.Minute) }), 30)
		require.NoError(t, r.cloud.Compute.Delete(service))
		r.resync()
		assert.Empty(t, r.cloud.Compute.Paths(""), "a wake ends the backoff")
	}
}

func TestANameIsLookedForInTheInputThenAmongTheManagedThenInTheCloud(t *testing.T) {
	r := newRig(t)
	user := doc("BackendService", "svc", inRegion+"healthChecks: [{healthCheckRef: {name: ping}}]")
	waiting := r.expect(api.OutcomePending, r.apply(user))
	assert.Equal(t, api.ReasonDependencyNotFound, waiting.Reason)
	assert.Contains(t, waiting.Message, "spec.healthChecks[0].healthCheckRef: ComputeHealthCheck/default/ping")
	assert.Zero(t, r.cloud.Writes())

	r.seed(global+"healthChecks/ping", `{"type": "TCP", "tcpHealthCheck": {}}`)
	r.quiet()
	assert.Equal(t, `["global/healthChecks/ping"]`, r.live(waiting.ID, "healthChecks"))

	r.expect(api.OutcomeCreated, r.apply(doc("HealthCheck", "ping", inRegion+"resourceID: managed, tcpHealthCheck: {}")))
	r.expect(api.OutcomeUpdated, r.apply(user))
	assert.Equal(t, `["regions/europe-west1/healthChecks/managed"]`, r.live(waiting.ID, "healthChecks"))
	r.quiet()
}

func TestAGroupIsFoundByNameInOneZoneOnly(t *testing.T) {
	r := meshRig(t, "k8s1-shop")
	named := mesh("backend: [{group: {networkEndpointGroupRef: {name: k8s1-shop}}, balancingMode: RATE, maxRate: 5}]")
	partial := r.cloud.Inject(emulator.Fault{Kind: emulator.PartialList})
	assert.Equal(t, api.ReasonUnreachable, r.expect(api.OutcomePending, r.apply(named)).Reason, "a partial list proves nothing")
	partial.Release()
	r.quiet()
	assert.Contains(t, r.capacities(), "k8s1-shop")

	r.seed("projects/demo/zones/europe-west1-c/networkEndpointGroups/k8s1-shop", `{}`)
	r.quiet()
	failed := r.expect(api.OutcomeFailed, r.apply(named))
	assert.Equal(t, api.ReasonDependencyInvalid, failed.Reason)
	assert.Contains(t, failed.Message, "europe-west1-c")
}

func TestADanglingExternalReferenceIsReportedWithItsField(t *testing.T) {
	for _, as400 := range []bool{false, true} {
		r := newRig(t, func(config *emulator.Config) { config.Compute.MissingReferenceIs400 = as400 })
		result := r.apply(doc("URLMap", "routes", everywhere+"defaultService: "+toA))[0]
		assert.Contains(t, result.Message, "spec.defaultService.backendServiceRef: ")
		r.seed(global+"backendServices/a", `{}`)
		r.run(5 * time.Minute)
		r.quiet()
	}
}

func TestASecretIsRotatedAndNeverRecorded(t *testing.T) {
	r := newRig(t)
	manifest := doc("BackendService", "svc", everywhere+"iap: {oauth2ClientId: id, oauth2ClientSecret: {valueFrom: {secretKeyRef: {name: iap, key: secret}}}}")
	assert.Contains(t, r.expect(api.OutcomePending, r.apply(manifest)).Message, "spec.iap.oauth2ClientSecret: key secret of Secret default/iap was not found")
	file := filepath.Join(r.secrets, "default", "iap", "secret")
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	for _, value := range []string{"first-s3cret", "second-s3cret"} {
		require.NoError(t, os.WriteFile(file, []byte("\ufeff"+value+"\r\n"), 0o600))
		r.cloud.Inject(emulator.Fault{
			Kind: emulator.Refuse, Match: emulator.Match{Class: emulator.Write}, Count: 1, Status: http.StatusServiceUnavailable, Message: "cannot store " + value,
		})
		r.run(time.Minute)
		hash := fmt.Sprintf("%x", sha256.Sum256([]byte(value)))
		assert.Equal(t, `"`+hash+`"`, r.live(service, "iap.oauth2ClientSecretSha256"))
		r.quiet()
		assert.NotContains(t, r.history.String(), value)
		assert.NotContains(t, r.history.String(), hash)
	}
	assert.Equal(t, "true", r.live(service, "iap.enabled"))
	assert.Equal(t, []string{"spec.iap.oauth2ClientSecret"}, r.expect(api.OutcomeAcquire, r.plan(r.load(manifest))).Unverified)
}
