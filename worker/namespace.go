package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/starter"
)

// Prepare readies a Temporal namespace for workers with this configuration, or says why they must not start.
func Prepare(ctx context.Context, temporal client.Client, config Config) error {
	config, err := config.complete()
	if err != nil {
		return err
	}
	resources := starter.New(temporal, config.Namespace)
	if err := inTurn(ctx, func() error { return recordEnvironment(ctx, resources, config) }); err != nil {
		return err
	}
	return registerAttributes(ctx, temporal, config)
}

// inTurn repeats a change to a namespace that lost a race. Temporal guards all its namespaces with one version,
// answers the loser with Unavailable, and allows only a few such changes a second.
func inTurn(ctx context.Context, change func() error) error {
	const attempts, step = 10, 100 * time.Millisecond
	for attempt := 1; ; attempt++ {
		err := change()
		_, lost := errors.AsType[*serviceerror.Unavailable](err)
		_, limited := errors.AsType[*serviceerror.ResourceExhausted](err)
		if !lost && !limited || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(rand.N(time.Duration(attempt) * step)):
		}
	}
}

// recordEnvironment keeps one namespace to one cloud: an emulator's 404 must never be taken for Google's.
func recordEnvironment(ctx context.Context, resources *starter.Client, config Config) error {
	recorded, found, err := resources.Environment(ctx)
	if err != nil {
		return fmt.Errorf("read Temporal namespace %q: %w", config.Namespace, err)
	}
	wanted := api.Environment{
		GoogleEndpoint: config.GoogleEndpoint, Emulated: config.Emulated, ReadOnly: config.ReadOnly,
		Labels: config.Labels, UI: cmp.Or(config.UI, recorded.UI),
	}
	sameCloud := recorded.GoogleEndpoint == wanted.GoogleEndpoint || recorded.Emulated && wanted.Emulated
	if found && recorded.GoogleEndpoint == wanted.GoogleEndpoint {
		// A further worker that is pointed at the built-in emulator by its address leaves it the built-in one.
		wanted.Emulated = wanted.Emulated || recorded.Emulated
	}
	switch {
	case found && recorded == wanted:
		return nil
	case recorded.Emulated && !sameCloud:
		return fmt.Errorf("Temporal namespace %q belongs to `hawser up --emulate`, which even --reconfigure does not change; "+
			"start the worker with --google-endpoint %s, or use another server", config.Namespace, recorded.GoogleEndpoint)
	case found && !config.Reconfigure && (!sameCloud || recorded.ReadOnly != wanted.ReadOnly):
		return fmt.Errorf("Temporal namespace %q is set up for %s, and this worker for %s; use the same settings or another namespace, "+
			"or stop the other workers and start with --reconfigure", config.Namespace, describe(recorded), describe(wanted))
	}
	return resources.RecordEnvironment(ctx, wanted)
}

func describe(environment api.Environment) string {
	cloud := "Google Cloud"
	if environment.GoogleEndpoint != "" {
		cloud = "the Google endpoint " + environment.GoogleEndpoint
	}
	if environment.ReadOnly {
		return cloud + ", read-only"
	}
	return cloud
}

func registerAttributes(ctx context.Context, temporal client.Client, config Config) error {
	operator := temporal.OperatorService()
	listed, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: config.Namespace})
	missing := map[string]enums.IndexedValueType{}
	var flags []string
	for _, name := range api.SearchAttributes() {
		if _, registered := listed.GetCustomAttributes()[name]; !registered {
			missing[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
			flags = append(flags, "--name "+name+" --type Keyword")
		}
	}
	if err == nil && len(missing) > 0 {
		err = inTurn(ctx, func() error {
			_, err := operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: config.Namespace, SearchAttributes: missing})
			return err
		})
	}
	if err != nil {
		// Temporal Cloud refuses the operator API, whether or not the attributes are there.
		config.Logger.Warn("cannot register Hawser's search attributes; resources stall until they exist", "error", err,
			"command", fmt.Sprintf("temporal operator search-attribute create --namespace %s %s", config.Namespace, strings.Join(flags, " ")))
	}
	return nil
}
