package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

const areasFile = "team/.prr/recipes/areas.yaml"

// aloneRecipe is hunt as one area's team would adapt it: one persona, and its rules as the context.
const aloneRecipe = `version: 1
name: alone
extends: hunt
context: %q
roles:
  first: {persona: %[2]q}
  second: {persona: %[2]q}
`

func TestTheAreasPolicyIsShort(t *testing.T) {
	text, err := os.ReadFile(areasFile)
	require.NoError(t, err)
	assert.Less(t, strings.Count(string(text), "\n"), 80)
}

func TestAnAreaCostsWhatARecipeOfItsOwnWould(t *testing.T) {
	policy, err := recipes.Load(areasFile)
	require.NoError(t, err)
	files := map[string]string{"payments": "payments/charge.go", "frontend": "web/cart.js", "database": "migrations/012.sql", "docs": "docs/api.md"}
	var everywhere string
	for _, role := range policy.Roles[1:] {
		everywhere += addedFile(files[role.Name.Value])
	}
	require.Equal(t, "judge", policy.Roles[0].Name.Value)

	for _, role := range policy.Roles[1:] {
		name := role.Name.Value
		t.Run(name, func(t *testing.T) {
			aloneFile := filepath.Join(t.TempDir(), "alone.yaml")
			require.NoError(t, os.WriteFile(aloneFile, fmt.Appendf(nil, aloneRecipe, role.Context.Strings(), role.Persona.Source), 0o600))
			alone, err := recipes.Load(aloneFile)
			require.NoError(t, err)
			finding := runtest.JSON(map[string]any{"findings": []map[string]string{{"title": "A fault", "severity": "low", "file": files[name]}}})
			replies := runtest.Replies{"opening/" + name: {finding}, "opening/first": {finding}}

			own := bytesSent(t, alone, addedFile(files[name]), replies)
			inPolicy := bytesSent(t, policy, addedFile(files[name]), replies)
			ratio := float64(inPolicy[name]+inPolicy["judge"]) / float64(own["first"]+own["second"]+own["judge"])
			assert.Len(t, inPolicy, 2, "only the area's reader and the judge are called")
			assert.LessOrEqual(t, ratio, 1.3)

			amongOthers := float64(bytesSent(t, policy, everywhere, replies)[name]) / float64(own["first"]+own["second"])
			assert.LessOrEqual(t, amongOthers, 1.3, "changes to other areas add next to nothing to this reader's prompts")
			t.Logf("the whole run: %.2f; its reader, in a change to every area: %.2f", ratio, amongOthers)
		})
	}
}

func addedFile(path string) string {
	return "--- /dev/null\n+++ b/" + path + "\n@@ -0,0 +1,30 @@\n" + strings.Repeat("+a line of about the usual length\n", 30)
}

// bytesSent runs a recipe on scripted replies, and adds up each role's prompts.
func bytesSent(t *testing.T, recipe *schema.Recipe, diff string, replies runtest.Replies) map[string]int {
	t.Helper()
	plan, err := runner.Check(recipe, steps.All())
	require.NoError(t, err)
	model := &runtest.Model{Replies: replies}
	result, err := plan.Run(t.Context(), runner.Options{Subject: schema.Subject{Text: diff}, Dir: t.TempDir(), Policy: os.DirFS("team"), Providers: model.Specs()})
	require.NoError(t, err)
	require.Equal(t, schema.Passed, result.Outcome, result.Reason)
	sent := map[string]int{}
	for _, request := range model.Requests("") {
		sent[request.Role] += len(request.Prompt)
	}
	return sent
}
