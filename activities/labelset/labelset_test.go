package labelset

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
)

type labels = map[string]string

func TestOnlyDeclaredKeysChange(t *testing.T) {
	plan := Compare(labels{"tier": "prod", "flag": ""}, []string{"old", "tier", "gone"},
		labels{"tier": "dev", "old": "x", "theirs": "y", "goog-new": "z"})
	assert.Equal(t, Plan{
		Changes: []api.Change{
			{Path: "metadata.labels.flag", Desired: `""`},
			{Path: "metadata.labels.old", Live: "x"},
			{Path: "metadata.labels.tier", Live: "dev", Desired: "prod"},
		},
		Send:     labels{"tier": "prod", "flag": "", "theirs": "y", "goog-new": "z"},
		Declared: []string{"flag", "old", "tier"},
		Foreign:  []string{"metadata.labels.theirs"},
	}, plan)
}

func TestPrefixedKeysStayOutAndUnlabelledTouchesNothing(t *testing.T) {
	resource := api.Resource{Labels: labels{"example.com/release": "7", "team": "iot"}}
	assert.Equal(t, labels{"team": "iot"}, For(resource, false, nil, nil).Send)

	plan := For(resource, true, []string{"old"}, labels{"old": "x"})
	assert.Empty(t, plan.Changes)
	assert.Equal(t, labels{"old": "x"}, plan.Send)
}

func TestOneWriteSettlesAnyLabels(t *testing.T) {
	dice := rand.New(rand.NewPCG(4, 0))
	some := func() labels {
		set := labels{}
		for range dice.IntN(5) {
			set[string(rune('a'+dice.IntN(6)))] = []string{"", "x", "y"}[dice.IntN(3)]
		}
		return set
	}
	for range 2000 {
		desired, once, live := some(), some(), some()
		plan := Compare(desired, slices.Collect(maps.Keys(once)), live)
		require.Equal(t, maps.Equal(plan.Send, live), len(plan.Changes) == 0)
		for key, value := range live {
			_, wanted := desired[key]
			if _, ours := once[key]; !wanted && !ours {
				require.Contains(t, plan.Send, key)
				require.Equal(t, value, plan.Send[key])
			}
		}
		after := Compare(desired, plan.Declared, plan.Send)
		require.Empty(t, after.Changes)
		require.Equal(t, slices.Sorted(maps.Keys(desired)), after.Declared)
	}
}
