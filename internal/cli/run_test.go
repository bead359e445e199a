package cli

import (
	"fmt"
	"path/filepath"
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
				stdout, stderr, code, _ := s.prr(t, name.Str, "PLAN.md", "--config", config, "--provider", "broken", "--no-save")
				assert.Equal(t, exitIncomplete, code, stderr)
				assert.Contains(t, stdout+stderr, "Incomplete")
				assert.NotRegexp(t, "Finished|No findings|APPROVED", stdout+stderr)
			})
		}
	}
}
