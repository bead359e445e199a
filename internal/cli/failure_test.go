package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// That holds whether a recipe wants findings or text.
func TestNoRecipePassesWhenEveryModelFails(t *testing.T) {
	s := newSession(t)
	writeFile(t, "PLAN.md", "Keep sessions in one Redis node.\n")
	s.commitAll(t)
	listed, _, _, _ := s.prr(t, "list", "--format", "json")
	names := gjson.Get(listed, "#.name").Array()
	require.NotEmpty(t, names)
	config := filepath.Join(s.work, "broken.yaml")
	for failure, script := range map[string]string{"crash": "exit 1", "silence": "true", "error": `echo '{"error":"quota"}'`} {
		writeFile(t, config, fmt.Sprintf("providers: {broken: {type: command, command: [sh, -c, %q]}}", script))
		for _, name := range names {
			t.Run(failure+"/"+name.Str, func(t *testing.T) {
				args := []string{name.Str, "PLAN.md", "--config", config, "--provider", "broken", "--no-save"}
				if name.Str == "prove" {
					args = append(args, "--test", "true")
				}
				stdout, stderr, code, _ := s.prr(t, args...)
				assert.Equal(t, exitIncomplete, code, stderr)
				assert.Contains(t, stdout+stderr, "Incomplete")
				assert.NotRegexp(t, "Finished|No findings|APPROVED", stdout+stderr)
			})
		}
	}
}

func TestAWrongCommandLineIsRefusedBeforeAnyCall(t *testing.T) {
	s := newSession(t)
	writeFile(t, "PLAN.md", "Keep sessions in one Redis node.\n")
	for line, want := range map[string]string{
		"run":                            "usage: prr run RECIPE",
		"version now":                    "usage: prr version",
		"redtaem PLAN.md":                `did you mean "redteam"?`,
		"histroy":                        `did you mean "history"?`,
		"redteam PLAN.md --frsh":         "did you mean --fresh?",
		"redteam PLAN.md --format jsno":  `did you mean "json"?`,
		"redteam PLAN.md --role judge":   "write NAME=PROVIDER",
		"redteam PLAN.md --provider=":    "it is empty",
		"redteam PLAN.md --max-cost NaN": "a number above 0",
		"redteam PLAN.md -o -":           "name a file",
		"redteam PLAN.md -o none/a.md":   "there is no folder none",
		"list --format yaml":             "choose from: text, json",
	} {
		t.Run(line, func(t *testing.T) {
			stdout, stderr, code, called := s.prr(t, strings.Fields(line)...)
			assert.Equal(t, []any{"", exitUsage, false}, []any{stdout, code, called})
			assert.Contains(t, stderr, want)
		})
	}
}
