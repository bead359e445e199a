//go:build unix

package proc

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChildInheritsNothingThatLeadsToTheWrongFolder(t *testing.T) {
	t.Setenv("PATH", ".:node_modules/.bin::/usr/bin:/bin")
	t.Setenv("PWD", "/ours")
	dir := t.TempDir()
	env := []string{"PWD=/ours", "PATH=asked:.:node_modules/.bin::/usr/bin:/bin"}
	result, err := Run(t.Context(), Command{Argv: []string{"printenv"}, Dir: dir, Env: env})
	require.NoError(t, err)
	assert.Subset(t, strings.Split(result.Stdout, "\n"), []string{"PWD=" + dir, "PATH=asked:/usr/bin:/bin"})
}

func TestAStalledDisplayLosesNoOutput(t *testing.T) {
	c := shell("echo one; sleep 0.1; echo two")
	c.Live = writerFunc(func(data []byte) {
		if strings.HasPrefix(string(data), "one") {
			time.Sleep(grace * 3 / 2)
		}
	})
	result, err := Run(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, "one\ntwo\n", result.Stdout)
}

func TestABatchFileGetsNoOperators(t *testing.T) {
	for arg, refused := range map[string]bool{
		"./a&evil&.js": true, `a" & evil`: true, "%CMDCMDLINE:~-1% & evil": true,
		"%GITHUB_TOKEN%.js": true, "two\nlines": true, "a%20b%20c": false,
		"./R & D.js": false, `{"pattern":"^a|b"}`: false, "100%.js": false,
	} {
		assert.Equal(t, refused, checkBatch("npx.CMD", []string{arg}) != nil, arg)
		assert.NoError(t, checkBatch("node.exe", []string{arg}))
	}
	assert.Error(t, checkBatch(`C:\R&D\eslint.cmd`, nil))
}
