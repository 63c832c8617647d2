package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hawser-dev/hawser/api"
)

// applyFlags are the settings of one apply. The zero value of each but input is its default.
type applyFlags struct {
	input       inputFlags
	pace        paceFlags
	selector    string
	acquireOnly bool
	set         string
	takeOver    bool
	prune       bool
	// maxDeletes is nil for the default.
	maxDeletes *int
}

func (a *app) applyCommand() *cobra.Command {
	var flags applyFlags
	command := &cobra.Command{
		Use:   "apply -f PATH",
		Short: "Create, acquire or update what the manifests describe",
		Long: `Create, acquire or update what the manifests describe, and wait until it has settled.
The request is durable: closing the terminal does not end it, nor a staged rollout.`,
		Example: `  hawser apply -f jobs/
  hawser apply -f jobs/ -l team=data --max-in-flight 2 --max-failures 1 --soak 5m`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.check(command); err != nil {
				return err
			}
			conn, err := a.connectFor(command.Context(), &flags.input)
			if err != nil {
				return err
			}
			defer conn.close()
			return a.apply(command.Context(), conn, &flags)
		},
	}
	flags.input.register(command)
	flags.pace.register(command)
	registerSelector(command, &flags.selector)
	command.Flags().DurationVar(&flags.pace.soak, "soak", 0, "how long a changed resource must stay Ready before the next one starts")
	command.Flags().BoolVar(&flags.acquireOnly, "acquire-only", false, "take over what exists and matches, and fail the rest")
	command.Flags().StringVar(&flags.set, "set", "", "record that the resources come from the set `NAME`, such as a repository")
	command.Flags().BoolVar(&flags.takeOver, "take-over", false, "with --set, take resources that another set holds")
	command.Flags().BoolVar(&flags.prune, "prune", false, "with --set, delete its resources that the manifests lack, once all else has succeeded")
	flags.maxDeletes = command.Flags().Int("max-deletes", api.DefaultMaxDeletes, "prune nothing if more than `N` resources would go")
	_ = command.MarkFlagRequired("filename")
	return command
}

func (f *applyFlags) check(command *cobra.Command) error {
	if err := refuseBlankSelector(command, f.selector); err != nil {
		return err
	}
	if _, err := parseSelector(f.selector); err != nil {
		return err
	}
	switch {
	case f.set == "" && (f.prune || f.takeOver):
		return usagef("--prune and --take-over need --set NAME")
	case f.prune && (f.selector != "" || f.acquireOnly):
		return usagef("--prune goes with neither -l nor --acquire-only")
	case *f.maxDeletes < 0:
		return usagef("--max-deletes cannot be negative")
	}
	return f.pace.check()
}

// apply loads the manifests, sends them, waits and prints the results. Its error carries the exit code.
func (a *app) apply(ctx context.Context, conn *connection, flags *applyFlags) error {
	loaded, err := a.load(&flags.input, conn.environment.Labels)
	if err != nil {
		return err
	}
	chosen, err := matching(loaded.Resources, flags.selector)
	if err != nil {
		return err
	}
	a.noteProjects(chosen, loaded.Projects)
	request, err := conn.Apply(ctx, api.ApplyRequest{
		Input:    api.Input{Part: api.Part{Resources: loaded.Resources, Skipped: loaded.Skipped}},
		Pace:     flags.pace.pace(),
		Selector: flags.selector, AcquireOnly: flags.acquireOnly,
		Set: flags.set, TakeOver: flags.takeOver, Prune: flags.prune, MaxDeletes: flags.maxDeletes,
	})
	if err != nil {
		return err
	}
	return a.await(ctx, conn, request, flags.pace, append(resultsFor(chosen, api.OutcomePending), loaded.Skipped...))
}

func matching(resources []api.Resource, selectorText string) ([]api.Resource, error) {
	selector, err := parseSelector(selectorText)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(resources), func(resource api.Resource) bool {
		return !selector.Matches(resource.Labels)
	}), nil
}
