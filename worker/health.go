package worker

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.temporal.io/sdk/client"
)

// readyTimeout is how long /readyz waits for Temporal.
const readyTimeout = 3 * time.Second

// listen serves the probes and the metrics. It comes first, so that a worker is alive while it prepares.
func (w *Worker) listen(address string, temporal client.Client, metrics *metrics) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot serve health and metrics; choose another --listen address: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(metrics.registry, promhttp.HandlerOpts{}))
	// Liveness leaves Temporal out, because restarting a worker does not bring a server back.
	routes.Handle("GET /healthz", probe(func(context.Context) error { return context.Cause(w.life) }))
	routes.Handle("GET /readyz", probe(func(ctx context.Context) error { return w.ready(ctx, temporal) }))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	w.address = listener.Addr().String()
	w.onStop(func() { _ = server.Close() })
	return nil
}

func (w *Worker) ready(ctx context.Context, temporal client.Client) error {
	if err := context.Cause(w.life); err != nil {
		return err
	}
	if !w.serving.Load() {
		return errNotServing
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if _, err := temporal.CheckHealth(ctx, nil); err != nil {
		return fmt.Errorf("Temporal does not answer: %w", err)
	}
	return nil
}

func probe(check func(context.Context) error) http.HandlerFunc {
	return func(response http.ResponseWriter, request *http.Request) {
		if err := check(request.Context()); err != nil {
			http.Error(response, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(response, "ok")
	}
}
