// Command go-client launches a streaming job from Go, shows how it stands, and deletes it again.
// Start `hawser up --emulate` first.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/manifest"
	"github.com/hawser-dev/hawser/starter"
)

const job = `
apiVersion: dataflow.cnrm.cloud.google.com/v1beta1
kind: DataflowFlexTemplateJob
metadata:
  name: ${TENANT?}-events
spec:
  region: europe-west1
  containerSpecGcsPath: gs://example-templates/events.json
  parameters:
    subscription: projects/example-project/subscriptions/${TENANT?}-events
`

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return err
	}
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return err
	}
	defer temporal.Close()
	hawser := starter.New(temporal, options.Namespace)

	input, err := hawser.Load(ctx, []manifest.Source{{Name: "job.yaml", Data: []byte(job)}},
		manifest.Options{Project: "example-project", Vars: map[string]string{"TENANT": "acme"}})
	if err != nil {
		return err
	}
	applying, err := hawser.Apply(ctx, api.ApplyRequest{Input: input})
	if err != nil {
		return err
	}
	if err := await(ctx, applying); err != nil {
		return err
	}

	summary, err := hawser.Summary(ctx, input.Resources[0].ID())
	if err != nil {
		return err
	}
	fmt.Printf("%s is %s as job %s\n", summary.Name, summary.Phase, summary.JobID)

	deleting, err := hawser.Delete(ctx, api.TargetRequest{Input: input})
	if err != nil {
		return err
	}
	return await(ctx, deleting)
}

func await(ctx context.Context, request *starter.Request) error {
	report, err := request.Wait(ctx)
	if err != nil {
		return err
	}
	for _, result := range report.Results {
		fmt.Println(result.Object, result.Outcome, result.Message)
	}
	if !report.Succeeded() {
		return errors.New("request " + request.ID() + " did not succeed")
	}
	return nil
}
