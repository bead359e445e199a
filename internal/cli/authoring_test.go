package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"
)

func TestBrokenRecipes(t *testing.T) {
	s := newSession(t)
	archive := s.unpack(t, "broken-recipes.txtar")
	noise := regexp.MustCompile(`(?m) \(choose from: [^)]*\)|^Checked .*\n`)
	broken := 0
	for _, file := range archive.Files {
		name, isOutput := strings.CutSuffix(file.Name, ".out")
		onlyWarns := strings.HasPrefix(name, "warn-")
		if !isOutput {
			continue
		} else if !onlyWarns {
			broken++
		}
		t.Run(name, func(t *testing.T) {
			printed, _, lintCode, _ := s.prr(t, "lint", name+".yaml")
			assert.Equal(t, string(file.Data), noise.ReplaceAllString(printed, ""))
			assert.Regexp(t, `^\S+:\d+:\d+: `, printed)

			_, refusal, runCode, called := s.prr(t, "run", name+".yaml", "--no-save", "Keep sessions in one node.")
			if onlyWarns {
				assert.Equal(t, []any{0, 0, true}, []any{lintCode, runCode, called}, refusal)
				return
			}
			assert.Equal(t, []any{2, 2, false}, []any{lintCode, runCode, called}, refusal)
			first, _, _ := strings.Cut(printed, "\n")
			assert.Contains(t, refusal, first)
		})
	}
	assert.GreaterOrEqual(t, broken, 60)
}

// schema compiles what prr schema prints, with a validator that shares no code with prr.
func (s session) schema(t *testing.T, format string) *validator.Schema {
	printed, stderr, _, _ := s.prr(t, "schema", format)
	document, err := validator.UnmarshalJSON(strings.NewReader(printed))
	require.NoError(t, err, stderr)
	compiler := validator.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return compiled
}

// shippedFiles returns the YAML files in the folders, less those of a Go module of its own, which may add step kinds.
func shippedFiles(t *testing.T, folders ...string) (files []string) {
	for _, folder := range folders {
		require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if _, noModule := os.Stat(filepath.Join(path, "go.mod")); noModule == nil {
				return fs.SkipDir
			}
			if err == nil && filepath.Ext(entry.Name()) == ".yaml" {
				files = append(files, path)
			}
			return err
		}))
	}
	return files
}

func TestShippedAndWrittenFiles(t *testing.T) {
	s := newSession(t)
	mustPass := func(args ...string) string {
		stdout, stderr, code, called := s.prr(t, args...)
		require.Equal(t, []any{0, false}, []any{code, called}, "prr %v\n%s%s", args, stdout, stderr)
		return stdout
	}
	for _, name := range gjson.Get(mustPass("list", "--format", "json"), "#.name").Array() {
		mustPass("new", "from-"+name.Str, "--from", name.Str)
		mustPass("new", "copy-"+name.Str, "--from", name.Str, "--copy")
	}
	mustPass("init")
	writeFile(t, filepath.Join(s.dir, ".prr/ignore.yaml"), "ignores: [{fingerprint: abc, severity: low, reason: Known., until: '2030-01-31'}]\n")

	files := shippedFiles(t, filepath.Join(s.source, "recipes"), filepath.Join(s.source, "examples"), filepath.Join(s.dir, ".prr"))
	policies, err := filepath.Glob(filepath.Join(s.source, "examples/*/.prr"))
	require.NoError(t, err)
	mustPass(append(append([]string{"lint", "--strict"}, policies...), files...)...)
	tested := gjson.Parse(mustPass(append([]string{"test", "--format", "json"}, files...)...))
	assert.Empty(t, tested.Get("untested").Array())
	assert.Greater(t, len(tested.Get("files").Array()), 50)

	schemas := map[string]*validator.Schema{}
	for _, format := range []string{"recipe", "test", "config", "ignore"} {
		schemas[format] = s.schema(t, format)
		assert.Error(t, schemas[format].Validate(map[string]any{"unknown": 1}), format)
	}
	for _, file := range files {
		format := strings.TrimSuffix(filepath.Base(file), ".yaml")
		switch {
		case format == "replies":
			continue
		case strings.HasSuffix(format, ".test"):
			format = "test"
		case schemas[format] == nil:
			format = "recipe"
		}
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var value any
		require.NoError(t, yaml.Unmarshal(text, &value))
		assert.NoError(t, schemas[format].Validate(value), file)
	}
}

func TestResultsFitTheirSchema(t *testing.T) {
	s := newSession(t)
	s.unpack(t, "outcomes.txtar")
	result := s.schema(t, "result")
	for outcome, args := range map[string][]string{
		"passed":      {"--answer", "next=go"},
		"failed":      {"--answer", "next=go", "--fail-on", "low"},
		"incomplete":  {"--answer", "next=fail"},
		"paused":      {},
		"interrupted": {"--answer", "next=interrupt"},
	} {
		printed, stderr, _, _ := s.prr(t, append([]string{"run", "recipe.yaml", "plan.md", "--replies", "replies.yaml", "--format", "json"}, args...)...)
		require.Equal(t, outcome, gjson.Get(printed, "outcome").Str, stderr)
		assert.True(t, gjson.Get(printed, "degraded").Bool())
		assert.Equal(t, "[1,1]", gjson.Get(printed, "[findings.#,dropped.#]").Raw)
		value, err := validator.UnmarshalJSON(strings.NewReader(printed))
		require.NoError(t, err)
		assert.NoError(t, result.Validate(value), outcome)
	}
	assert.Error(t, result.Validate(map[string]any{"outcome": "fine"}))
}
