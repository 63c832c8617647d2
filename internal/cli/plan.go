package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/internal/plan"
)

type planFlags struct {
	input            inputFlags
	googleEndpoint   string
	detailedExitCode bool
	setFlags
}

func (a *app) planCommand() *cobra.Command {
	var flags planFlags
	command := &cobra.Command{
		Use:   "plan -f PATH",
		Short: "Show what apply would do, and change nothing",
		Long: `Show what apply would do, and change nothing. It reads the cloud with your own credentials, and asks
Temporal what was last applied; without Temporal it compares with the cloud alone.`,
		Example: `  hawser plan -f jobs/ --detailed-exitcode
  hawser plan -f jobs/ --set data-repo --prune`,
		Args: noBarePaths,
		RunE: func(command *cobra.Command, _ []string) error { return a.plan(command.Context(), &flags) },
	}
	flags.input.register(command)
	flags.register(command)
	command.Flags().StringVar(&flags.googleEndpoint, "google-endpoint", "",
		"read the cloud at this base `URL`, with no credentials (default $HAWSER_GOOGLE_ENDPOINT, or what the workers use)")
	command.Flags().BoolVar(&flags.detailedExitCode, "detailed-exitcode", false, "exit with code 3 when there are changes and no refusal")
	_ = command.MarkFlagRequired("filename")
	return command
}

func (a *app) plan(ctx context.Context, flags *planFlags) error {
	endpoint, err := gcp.CleanEndpoint(cmp.Or(flags.googleEndpoint, os.Getenv("HAWSER_GOOGLE_ENDPOINT")))
	if err != nil {
		return &failure{code: exitUsage, err: err}
	}
	if err := flags.check(); err != nil {
		return err
	}
	request := plan.Request{
		Set: flags.set, AcquireOnly: flags.acquireOnly, TakeOver: flags.takeOver, Prune: flags.prune, MaxDeletes: *flags.maxDeletes,
	}
	conn, err := a.connectFor(ctx, &flags.input)
	switch {
	case errors.Is(err, errNoServer) && !flags.prune:
		a.notef("Warning: %s", err)
		a.notef("Going on without it: the plan knows the cloud, but not what was last applied.")
	case err != nil:
		return err
	default:
		defer conn.close()
		request.Client, request.Environment = conn.Client, conn.environment
	}
	request.Environment.GoogleEndpoint = cmp.Or(endpoint, request.Environment.GoogleEndpoint)
	loaded, err := a.load(&flags.input, request.Environment.Labels)
	if err != nil {
		return err
	}
	if flags.prune && len(loaded.Resources)+len(loaded.Skipped) == 0 {
		return usagef("the input holds no document, and apply would refuse it; use `hawser delete` to remove a whole set")
	}
	request.Resources = loaded.Resources
	a.noteProjects(loaded.Resources, loaded.Projects)
	if endpoint := request.Environment.GoogleEndpoint; endpoint != "" {
		a.notef("Reading %s instead of Google Cloud.", endpoint)
	}
	report, err := plan.Run(ctx, request)
	if err != nil {
		return err
	}
	report.Results = append(report.Results, loaded.Skipped...)
	if err := a.printReportAs(report, writePlan); err != nil {
		return err
	}
	return planVerdict(report, flags.detailedExitCode)
}

func planVerdict(report api.Report, detailed bool) error {
	changes := slices.ContainsFunc(report.Results, func(result api.Result) bool {
		return result.Outcome != api.OutcomeUnchanged && result.Outcome != api.OutcomeSkipped
	})
	switch {
	case !report.Succeeded():
		return &failure{code: exitFailed}
	case changes && detailed:
		return &failure{code: exitChanges}
	}
	return nil
}

// writePlan puts under each result's line the fields that would change, and those that could not be compared.
func writePlan(w io.Writer, results []api.Result) error {
	var table strings.Builder
	if err := writeResults(&table, results); err != nil {
		return err
	}
	for i, line := range slices.Collect(strings.Lines(table.String())) {
		if _, err := io.WriteString(w, line); err != nil {
			return err
		}
		for _, change := range describeChanges(results[i].Changes) {
			linef(w, "    ~ %s", change)
		}
		if unverified := results[i].Unverified; len(unverified) > 0 {
			linef(w, "    ? unverified, assumed equal: %s", strings.Join(unverified, ", "))
		}
		if foreign := results[i].Foreign; len(foreign) > 0 {
			linef(w, "    = owned by others, left alone: %s", strings.Join(foreign, ", "))
		}
	}
	return nil
}
