package secrets

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderReadsOnlyItsOwnSmallFiles(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "shop", "iap"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, "shop", "iap", "key"), []byte(" value \n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(root, "shop", "iap", "huge"), make([]byte, largest+1), 0o600))
	folder := Folder(root)

	value, err := folder.Secret(t.Context(), "shop", "iap", "key")
	require.NoError(t, err)
	assert.Equal(t, " value ", value)
	_, err = folder.Secret(t.Context(), "other", "iap", "key")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = folder.Secret(t.Context(), "other", "../shop/iap", "key")
	assert.ErrorContains(t, err, "cannot be part of")
	_, err = folder.Secret(t.Context(), "shop", "iap", "huge")
	assert.ErrorContains(t, err, "over 1 MiB")
}
