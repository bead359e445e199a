//go:build unix

package app

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/review/seating"
)

func TestDoctorAgreesWithARun(t *testing.T) {
	r := newTrustRig(t)
	t.Setenv("PATH", t.TempDir())
	r.outside.Write("prr/config.yaml", "{fallback: [spare], roles: {reader: own}, providers: {own: {type: command, command: [/bin/sh]}, spare: {type: command, command: [/bin/sh]}}}")
	p := &Project{Dir: r.Dir, Root: r.Dir, Files: os.DirFS(r.Dir)}
	config, err := p.Config()
	require.NoError(t, err)
	for rest, problem := range map[string]string{
		"roles: {reader: {}, unused: {access: web}}": "^$",
		"roles: {reader: {}}, limits: {cost: 1}":     "needs a price",
		"roles: {reader: {}}, context: [gone.md]":    "gone.md",
	} {
		r.Write(".prr/recipes/check.yaml", "{version: 1, name: check, steps: ["+stepReading+"], "+rest+"}")
		c, err := p.Checkup(t.Context(), "check", false)
		require.NoError(t, err)
		assert.Regexp(t, problem, c.Problem)
	}

	r.Write(".prr/recipes/check.yaml", recipeOf(stepReading))
	recipe, err := p.Load("check")
	require.NoError(t, err)
	own := slices.Index(seating.Names(config.Specs), "own")
	c := Checkup{Providers: make([]ProviderCheck, len(config.Specs))}
	c.Providers[own].Fix = "log in"
	c.seat(recipe, config)
	assert.Empty(t, c.Problem)
	assert.Len(t, c.Warnings, 1)

	config.Specs[own].Missing = "install it"
	outline, err := Outline(recipe, config, Settings{})
	require.NoError(t, err)
	assert.NoError(t, outline.Unseated)
}
