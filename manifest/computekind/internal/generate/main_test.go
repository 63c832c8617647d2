package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	source, err := generate()
	require.NoError(t, err)
	committed, err := os.ReadFile(filepath.Join("..", "..", output))
	require.NoError(t, err)
	require.True(t, string(source) == string(committed), "run go generate ./manifest/computekind")
}
