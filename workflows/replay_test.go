package workflows

import (
	"compress/gzip"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/encoding/protojson"
)

// typeNames is a Registry that only notes what is registered.
type typeNames map[string]bool

func (n typeNames) RegisterWorkflowWithOptions(_ any, options workflow.RegisterOptions) {
	n[options.Name] = true
}

func readHistories(t *testing.T, file string) (histories []*history.History) {
	packed, err := os.Open(file)
	require.NoError(t, err)
	defer func() { require.NoError(t, packed.Close()) }()
	lines, err := gzip.NewReader(packed)
	require.NoError(t, err)
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var line json.RawMessage
		require.NoError(t, decoder.Decode(&line))
		histories = append(histories, &history.History{})
		require.NoError(t, protojson.Unmarshal(line, histories[len(histories)-1]))
	}
	return histories
}

// A failure here means that workflows which are open at an upgrade would stall. Guard the change with
// workflow.GetVersion; never record an old folder again. `make histories NAME=…` adds a new one.
func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/histories/*/*.jsonl.gz")
	require.NoError(t, err)
	replayer, registered, replayed := worker.NewWorkflowReplayer(), typeNames{}, typeNames{}
	Register(replayer)
	Register(registered)
	for _, file := range files {
		for _, recorded := range readHistories(t, file) {
			start := recorded.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
			replayed[start.GetWorkflowType().GetName()] = true
			err := replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), recorded,
				worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: start.GetWorkflowId(), RunID: start.GetOriginalExecutionRunId()}})
			assert.NoError(t, err, "%s: %s", file, start.GetWorkflowId())
		}
	}
	assert.Equal(t, registered, replayed, "every workflow type needs a recorded history")
}
