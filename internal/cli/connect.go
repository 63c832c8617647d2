package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/starter"
)

const connectTimeout = 10 * time.Second

var errNoServer = errors.New("no Temporal server answers")

// connection is a Temporal namespace that answers, and what it records about its workers.
type connection struct {
	*starter.Client
	temporal    client.Client
	namespace   string
	environment api.Environment
}

// clientOptions reads the Temporal CLI's profile and variables, with the flags over them. Its logger is silent.
func (a *app) clientOptions() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, usagef("read the Temporal connection settings: %w", err)
	}
	options.HostPort = cmp.Or(a.address, options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(a.temporalNamespace, options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return options, nil
}

// dial gives a Temporal client, or an error that says what to do.
func (a *app) dial(ctx context.Context, options client.Options) (client.Client, error) {
	dialing, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	temporal, err := a.Dial(dialing, options)
	if err == nil {
		return temporal, nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); denied {
		return nil, &failure{code: exitFailed, err: fmt.Errorf("the Temporal server at %s refuses this client: %w", options.HostPort, err),
			remedy: "Check TEMPORAL_API_KEY, the TEMPORAL_TLS_… variables or the Temporal CLI's profile."}
	}
	return nil, &failure{code: exitFailed, err: fmt.Errorf("%w at %s: %w", errNoServer, options.HostPort, err),
		remedy: remedyNoServer}
}

// connect opens the connection that the flags and the environment name. The caller closes it.
func (a *app) connect(ctx context.Context) (*connection, error) {
	options, err := a.clientOptions()
	if err != nil {
		return nil, err
	}
	temporal, err := a.dial(ctx, options)
	if err != nil {
		return nil, err
	}
	conn, err := newConnection(ctx, temporal, options.Namespace)
	if err != nil {
		temporal.Close()
	}
	return conn, err
}

// newConnection wraps a Temporal client that is already open.
func newConnection(ctx context.Context, temporal client.Client, namespace string) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	hawser := starter.New(temporal, namespace)
	environment, _, err := hawser.Environment(ctx)
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		return nil, &failure{code: exitFailed, err: fmt.Errorf("the Temporal server has no namespace %q", namespace),
			remedy: "Name another with --temporal-namespace or TEMPORAL_NAMESPACE."}
	}
	if err != nil {
		return nil, err
	}
	return &connection{Client: hawser, temporal: temporal, namespace: namespace, environment: environment}, nil
}

func (c *connection) close() { c.temporal.Close() }

// workflowLink gives a workflow's page in the web UI, or nothing when the UI's address is not known.
func (c *connection) workflowLink(id string) string {
	if c.environment.UI == "" {
		return ""
	}
	return strings.TrimSuffix(c.environment.UI, "/") + "/namespaces/" + url.PathEscape(c.namespace) + "/workflows/" + url.PathEscape(id)
}
