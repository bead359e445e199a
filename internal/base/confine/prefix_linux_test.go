package confine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/confine"
)

func TestTheProjectCannotSupplyBubblewrap(t *testing.T) {
	box, home := newBox(t)
	home.Write("project/bin/bwrap", "#!/bin/sh\necho planted\n")
	openToAll(t, home.Dir)
	require.NoError(t, os.Chmod(home.Path("project/bin/bwrap"), 0o700))
	t.Setenv("PATH", home.Path("project/bin")+":/usr/bin:/bin")
	assert.Equal(t, "confined", shell(t, box, "echo confined").Output)

	require.NoError(t, os.Mkdir(home.Path("bin"), 0o700))
	home.Link("bin/bwrap", "../project/bin/bwrap")
	t.Setenv("PATH", home.Path("bin")+":/usr/bin:/bin")
	_, err := box.Run(t.Context(), []string{"true"})
	assert.ErrorContains(t, err, "can replace")
}

func TestAPrefixIsRefusedHoweverItSpellsAPlantedFile(t *testing.T) {
	box, home := newBox(t)
	box.Project = home.Path("My Work, (old)/app")
	home.Write("My Work, (old)/app/wrap", "#!/bin/sh\n")
	require.NoError(t, os.Chmod(filepath.Join(box.Project, "wrap"), 0o700))
	require.NoError(t, os.Mkdir(home.Path("bin"), 0o700))
	home.Link("bin/sandbox", filepath.Join(box.Project, "wrap"))
	home.At(box.Cache).Link("built", home.Dir)
	t.Setenv("PATH", home.Path("bin")+":/usr/bin:/bin")
	run := func(word string) error {
		box.Prefix = []string{"true", word}
		_, err := box.Run(t.Context(), []string{"true"})
		return err
	}
	for _, word := range []string{
		". {project}/wrap\nexec", "$(cat {project}/wrap)", "<{project}/wrap", "-f{project}/wrap", "@{project}/wrap", `. "{project}"/wrap`,
		"--env-file=" + box.Project + "/wrap", box.Project + "/wrap:/wrap", "{cache}/built:/built", "sandbox", "exec sandbox;",
	} {
		assert.ErrorContains(t, run(word), "can replace", word)
	}
	for _, word := range []string{"{project}:{checkout}", "{cache}:{cache}", "/opt" + box.Project + "/wrap", "wrap", ""} {
		assert.NoError(t, run(word), word)
	}

	// A link stands in for a file system that ignores case: both give the project a second name.
	word := filepath.Join(box.Project, "wrap")
	home.Link("alias", box.Project)
	box.Project = home.Path("alias")
	assert.ErrorContains(t, run(word), "can replace")
}

func TestCheckNamesTheCause(t *testing.T) {
	box, _ := newBox(t)
	for want, policy := range map[string]confine.Policy{
		"mount {cache}": {Prefix: []string{"sh", "-c", `rm -r "$0"; exec "$@"`, "{cache}"}},
		"wrong user":    {Prefix: []string{"sh", "-c", "seq 500; echo wrong user; false"}},
		"processes: 1":  {Processes: 1},
	} {
		assert.ErrorContains(t, confine.Check(t.Context(), policy, box.Project), want)
	}
}
