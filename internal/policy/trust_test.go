package policy

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
)

func TestTrust(t *testing.T) {
	repo := scratch(t).Dir
	loaded := files{"recipe": "steps", "persona": ""}
	assert.Equal(t, []string{"persona", "recipe"}, must(Trusted(repo, loaded)))
	require.NoError(t, Revoke(repo))

	require.NoError(t, Trust(repo, loaded))
	require.NoError(t, Trust(repo, files{"config": "a"}))
	assert.Empty(t, must(Trusted(repo+"/.", loaded)))
	assert.Len(t, must(Trusted(t.TempDir(), loaded)), 2, "trust is for one repository")
	assert.Equal(t, []string{"copy", "persona"}, must(Trusted(repo, files{"recipe": "steps", "copy": "steps", "persona": "new", "config": "a"})))
	if runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), must(os.Stat(must(trustPath(repo)))).Mode())
	}

	require.NoError(t, Revoke(repo))
	assert.Len(t, must(Trusted(repo, loaded)), 2)
}

func TestTrustRecords(t *testing.T) {
	repo := scratch(t).Dir
	path, loaded := must(trustPath(repo)), files{"empty": ""}
	const version1 = `{"version":1,"repo":"/project","files":{"empty":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}}`
	require.NoError(t, disk.WriteFile(path, []byte(version1)))
	assert.Empty(t, must(Trusted(repo, loaded)))

	require.NoError(t, disk.WriteFile(path, []byte(version1[:40])))
	changed, err := Trusted(repo, loaded)
	assert.ErrorContains(t, err, "`prr trust` writes it again")
	assert.Equal(t, []string{"empty"}, changed)
	require.NoError(t, Trust(repo, loaded))
	assert.Empty(t, must(Trusted(repo, loaded)))

	require.NoError(t, disk.WriteFile(path, []byte(`{"version":2}`)))
	_, err = Trusted(repo, loaded)
	assert.ErrorIs(t, err, disk.ErrNewer)
	assert.ErrorIs(t, Trust(repo, loaded), disk.ErrNewer)
}

func TestTrustSideBySide(t *testing.T) {
	repo := scratch(t).Dir
	all := files{}
	var group sync.WaitGroup
	for i := range 16 {
		all[fmt.Sprint(i)] = "text"
		group.Go(func() { assert.NoError(t, Trust(repo, files{fmt.Sprint(i): "text"})) })
	}
	group.Wait()
	assert.Empty(t, must(Trusted(repo, all)))
}
