// Command hawser keeps Google Cloud resources as their Config Connector manifests ask.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/hawser-dev/hawser/internal/cli"
	"github.com/hawser-dev/hawser/internal/embedded"
)

// version is set by a release build, with -ldflags '-X main.version=…'.
var version string

func main() {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second ends the process at once.
	context.AfterFunc(ctx, restoreSignals)
	os.Exit(cli.Main(ctx, os.Args[1:], cli.Deps{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		Version:     version,
		StartServer: startServer,
	}))
}

func startServer(ctx context.Context, cfg cli.ServerConfig) (cli.Server, error) {
	server, err := embedded.Start(ctx, embedded.Config{
		DataDir: cfg.DataDir, Port: cfg.Port, UIPort: cfg.UIPort, SearchAttributes: cfg.SearchAttributes,
		Database: cfg.Database, Emulated: cfg.Emulated, CodecURL: cfg.CodecURL,
	})
	if err != nil {
		return nil, err
	}
	return server, nil
}
