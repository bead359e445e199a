package trust

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/testkit/gittest"
)

func changed(repo string, now Digests) ([]string, error) {
	var needs []Need
	for source := range now {
		needs = append(needs, Need{Source: source})
	}
	return Changed(repo, needs, now)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAgree(t *testing.T) {
	repo := gittest.Folder(t).Dir
	loaded := Digests{"recipe": {"recipe": "steps", "persona": "none"}}
	assert.Equal(t, []string{"persona", "recipe"}, must(changed(repo, loaded)))
	require.NoError(t, Revoke(repo))

	require.NoError(t, Agree(repo, loaded))
	require.NoError(t, Agree(repo, Digests{"config": {"config": "a"}}))
	assert.Empty(t, must(changed(repo+"/.", loaded)))
	assert.Len(t, must(changed(t.TempDir(), loaded)), 2, "trust is for one repository")
	assert.Equal(t, []string{"copy", "persona"},
		must(changed(repo, Digests{"recipe": {"recipe": "steps", "copy": "steps", "persona": "new"}, "config": {"config": "a"}})))
	assert.Equal(t, []string{"persona"}, must(changed(repo, Digests{"persona": {"persona": "none"}})), "trust is for one source")
	if runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), must(os.Stat(must(recordPath(repo)))).Mode())
	}

	require.NoError(t, Revoke(repo))
	assert.Len(t, must(changed(repo, loaded)), 2)
}

func TestStoredRecords(t *testing.T) {
	repo := gittest.Folder(t).Dir
	path, loaded := must(recordPath(repo)), Digests{"empty": {"empty": digest("")}}
	const first = `{"version":1,"repo":"/project","files":{"empty":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}}`
	require.NoError(t, disk.WriteFile(path, []byte(first)))
	assert.Empty(t, must(changed(repo, loaded)))
	require.NoError(t, Agree(repo, Digests{"other": {"other": "a"}}))
	assert.Empty(t, must(changed(repo, loaded)), "a later yes keeps what the first record had")

	require.NoError(t, disk.WriteFile(path, []byte(first[:40])))
	_, err := changed(repo, loaded)
	assert.ErrorContains(t, err, "`prr trust` writes it again")
	require.NoError(t, Agree(repo, loaded))
	assert.Empty(t, must(changed(repo, loaded)))

	require.NoError(t, disk.WriteFile(path, []byte(`{"version":2}`)))
	_, err = changed(repo, loaded)
	assert.ErrorIs(t, err, disk.ErrNewer)
	assert.ErrorIs(t, Agree(repo, loaded), disk.ErrNewer)
}

func TestAgreeSideBySide(t *testing.T) {
	repo := gittest.Folder(t).Dir
	all := Digests{}
	var group sync.WaitGroup
	for i := range 16 {
		name := fmt.Sprint(i)
		all[name] = map[string]string{name: "text"}
		group.Go(func() { assert.NoError(t, Agree(repo, Digests{name: {name: "text"}})) })
	}
	group.Wait()
	assert.Empty(t, must(changed(repo, all)))
}

func TestAgreeingToAllForgetsARemovedSource(t *testing.T) {
	repo, removed := gittest.Folder(t).Dir, Digests{"deploy": {"deploy": "steps"}}
	require.NoError(t, AgreeToAll(repo, removed))
	require.NoError(t, AgreeToAll(repo, Digests{}))
	assert.NotEmpty(t, must(changed(repo, removed)))
}
