package contract

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/googleapi"
)

// object is untyped, as in Hawser: Google's typed client cannot tell a zero from an absent field.
type object = map[string]any

func (c *cloud) compute(method, path string, body object) (answer object, err error) {
	var payload []byte
	if body != nil {
		payload, err = json.Marshal(body)
		require.NoError(c.t, err)
	}
	request, err := http.NewRequestWithContext(c.ctx, method, c.BaseURL("compute")+"compute/v1/projects/"+c.project+"/global/"+path, bytes.NewReader(payload))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := googleapi.CheckResponse(response); err != nil {
		return nil, err
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

func (c *cloud) read(path string) object {
	c.t.Helper()
	answer, err := c.compute(http.MethodGet, path, nil)
	require.NoError(c.t, err)
	return answer
}

// done waits for an operation to succeed, and gives it.
func (c *cloud) done(operation object, err error) object {
	c.t.Helper()
	require.NoError(c.t, err)
	c.until("the operation is done", func() bool {
		operation = c.read("operations/" + operation["name"].(string))
		return operation["status"] == "DONE"
	})
	require.Nil(c.t, operation["error"])
	return operation
}

// reserve names a resource, and gives its path.
func (c *cloud) reserve(collection string, body object) string {
	name := c.name(func(name string) {
		if operation, err := c.compute(http.MethodDelete, collection+"/"+name, nil); !notFound(err) {
			c.done(operation, err)
		}
	})
	body["name"] = name
	return collection + "/" + name
}

func (c *cloud) insert(collection string, body object) string {
	path := c.reserve(collection, body)
	c.done(c.compute(http.MethodPost, collection, body))
	return path
}

func tcpCheck() object { return object{"type": "TCP", "tcpHealthCheck": object{"port": 80}} }

func TestComputeNamesAndRequestIDs(t *testing.T) {
	c, check, id := newCloud(t), tcpCheck(), uuid.NewString()
	path := c.reserve("healthChecks", check)
	c.requireRefusal(errOf(c.compute(http.MethodGet, path, nil)), http.StatusNotFound, "notFound")

	first := c.done(c.compute(http.MethodPost, "healthChecks?requestId="+id, check))
	assert.Equal(t, id, first["clientOperationId"])
	assert.Equal(t, first["name"], c.done(c.compute(http.MethodPost, "healthChecks?requestId="+id, check))["name"], "a repeat gives the first operation")
	c.requireRefusal(errOf(c.compute(http.MethodPost, "healthChecks", check)), http.StatusConflict, "alreadyExists")
	assert.Subset(t, c.read(path), object{"id": first["targetId"], "checkIntervalSec": 5.0, "healthyThreshold": 2.0})
}

func TestComputePatchMergesUnderAFingerprint(t *testing.T) {
	c := newCloud(t)
	path := c.insert("backendServices", object{"description": "kept", "customRequestHeaders": []string{"a:1", "b:2"}})
	stale := c.read(path)["fingerprint"]

	c.done(c.compute(http.MethodPatch, path, object{"fingerprint": stale, "timeoutSec": 7, "customRequestHeaders": []string{"c:3"}}))
	live := c.read(path)
	assert.Subset(t, live, object{"description": "kept", "timeoutSec": 7.0})
	assert.Equal(t, []any{"c:3"}, live["customRequestHeaders"], "a list is replaced whole")
	c.requireRefusal(errOf(c.compute(http.MethodPatch, path, object{"fingerprint": stale, "timeoutSec": 8})), http.StatusPreconditionFailed, "conditionNotMet")

	c.done(c.compute(http.MethodPatch, path, object{"fingerprint": live["fingerprint"], "customRequestHeaders": nil}))
	assert.NotContains(t, c.read(path), "customRequestHeaders", "null clears")
}

func TestComputeReferencesAreExpandedAndProtected(t *testing.T) {
	c := newCloud(t)
	check := c.insert("healthChecks", tcpCheck())
	service := c.insert("backendServices", object{"healthChecks": []string{"projects/" + c.project + "/global/" + check}})
	assert.Equal(t, []any{c.read(check)["selfLink"]}, c.read(service)["healthChecks"])
	c.requireRefusal(errOf(c.compute(http.MethodDelete, check, nil)), http.StatusBadRequest, "resourceInUseByAnotherResource")
}

func TestComputeLabelsAreReplacedUnderTheirOwnFingerprint(t *testing.T) {
	c := newCloud(t)
	path := c.insert("addresses", object{})
	label := func(fingerprint any, key string) (object, error) {
		return c.compute(http.MethodPost, path+"/setLabels", object{"labelFingerprint": fingerprint, "labels": object{key: "x"}})
	}
	stale := c.read(path)["labelFingerprint"]
	c.done(label(stale, "a"))
	c.requireRefusal(errOf(label(stale, "b")), http.StatusPreconditionFailed, "conditionNotMet")
	c.done(label(c.read(path)["labelFingerprint"], "b"))
	assert.Equal(t, object{"b": "x"}, c.read(path)["labels"])
}
