package integration

import (
	"bytes"
	"compress/gzip"
	"context"
	"os"
	"path/filepath"
	"regexp"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// record saves every history of the world, a line of JSON each, in the folder that HAWSER_TEST_RECORD names.
// Package workflows replays them.
func (w *world) record() {
	folder := os.Getenv("HAWSER_TEST_RECORD")
	if folder == "" || w.t.Failed() {
		return
	}
	ctx := context.Background()
	listed, err := w.temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000})
	require.NoError(w.t, err)
	var packed bytes.Buffer
	lines := gzip.NewWriter(&packed)
	for _, run := range listed.GetExecutions() {
		var whole history.History
		events := w.temporal.GetWorkflowHistory(ctx, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			require.NoError(w.t, err)
			whole.Events = append(whole.Events, event)
		}
		line, err := protojson.Marshal(&whole)
		require.NoError(w.t, err)
		_, err = lines.Write(append(line, '\n'))
		require.NoError(w.t, err)
	}
	require.NoError(w.t, lines.Close())
	name := regexp.MustCompile(`\W+`).ReplaceAllString(w.t.Name()[len("Test"):], "-")
	require.NoError(w.t, os.MkdirAll(folder, 0o755))
	require.NoError(w.t, os.WriteFile(filepath.Join(folder, name+".jsonl.gz"), packed.Bytes(), 0o644))
}
