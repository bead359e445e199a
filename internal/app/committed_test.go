//go:build unix

package app

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newEncryptingRig has a filter that stores the files of a pattern as binary data.
func newEncryptingRig(t *testing.T, pattern string) *trustRig {
	r := newTrustRig(t)
	r.Git("config", "filter.crypt.clean", `tr a-z '\000'`)
	r.Write(".gitattributes", pattern+" filter=crypt\n")
	return r
}

func TestAnEncryptedIgnoreFileIsNotSent(t *testing.T) {
	r := newEncryptingRig(t, "ignore.yaml")
	r.Write(".prr/ignore.yaml", "version: 1\nignores: [{fingerprint: abc, severity: low, title: The launch, reason: It is on the third}]\n")
	assert.ErrorContains(t, r.run("quick"), "encrypts")
	assert.Empty(t, r.ran())
}

func TestEncryptedContextWithNoRepositoryAround(t *testing.T) {
	r := newTrustRig(t)
	r.Git("init", "-q", "clone")
	r.Write("clone/.gitattributes", "prod.md filter=crypt\n")
	r.Write("clone/prod.md", privateText)
	require.NoError(t, os.RemoveAll(r.Path(".git")))
	r.outside.Write("prr/recipes/check.yaml", recipeAsking+"context: [clone/prod.md]\n")
	recipe := r.request("").Recipe
	_, err := r.project().contextFiles(t.Context(), recipe)
	assert.ErrorContains(t, err, "git filter")
	t.Setenv("PATH", t.TempDir())
	_, err = r.project().contextFiles(t.Context(), recipe)
	assert.ErrorContains(t, err, "git is not on PATH")
}
