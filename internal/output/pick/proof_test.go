package pick

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestAProofIsAppliedWholeOrNotAtAll(t *testing.T) {
	const windows = "\ufeffa\r\nb\r\nc\r\n"
	for name, c := range map[string]struct {
		test    string
		second  schema.FixEdit
		refusal string
	}{
		"it fits":           {"new/a_test", schema.FixEdit{Path: "code", Old: "c", New: "d"}, ""},
		"the text is gone":  {"new/a_test", schema.FixEdit{Path: "code", Old: "z"}, "has changed since the review"},
		"the text is twice": {"new/a_test", schema.FixEdit{Path: "other", Old: "x"}, "has changed since the review"},
		"the file is gone":  {"new/a_test", schema.FixEdit{Path: "gone", Old: "x"}, "not there"},
		"the name is taken": {"other", schema.FixEdit{Path: "code", Old: "c"}, "is there already"},
		"it leads out":      {"../a_test", schema.FixEdit{Path: "code", Old: "c"}, "outside the working tree"},
		"it is git's":       {".git/hooks/a_test", schema.FixEdit{Path: "code", Old: "c"}, "outside the working tree"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, "code"), []byte(windows), 0o600))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "other"), []byte("x x"), 0o600))
			proof := schema.Reproduction{
				Tests: []schema.TestFile{{Path: c.test, Content: "test"}},
				Fix:   []schema.FixEdit{{Path: "code", Old: "a\nb", New: "a\nb\nguard"}, c.second},
			}
			written, err := ApplyProof(dir, proof)
			code, _ := os.ReadFile(filepath.Join(dir, "code"))
			if c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				assert.Equal(t, windows, string(code))
				assert.NoDirExists(t, filepath.Join(dir, "new"))
				return
			}
			require.NoError(t, err)
			assert.Equal(t, []string{"new/a_test", "code"}, written)
			assert.Equal(t, "\ufeffa\r\nb\r\nguard\r\nd\r\n", string(code))
			written, err = ApplyProof(dir, proof)
			require.NoError(t, err)
			assert.Empty(t, written, "it is applied once")
		})
	}
}

func TestAFixThatIsThereIsNotMadeAgain(t *testing.T) {
	guard := schema.FixEdit{Path: "code", Old: "divide", New: "guard\ndivide"}
	for name, c := range map[string]struct {
		second  schema.FixEdit
		code    string
		written []string
	}{
		"it inserts":                {schema.FixEdit{Path: "code", Old: "end", New: "end\nlog"}, "guard\ndivide\nend\nlog\n", []string{"a_test"}},
		"an edit builds on another": {schema.FixEdit{Path: "code", Old: "guard", New: "check"}, "check\ndivide\n", []string{"a_test"}},
		"half of it is there":       {schema.FixEdit{Path: "code", Old: "end", New: "stop"}, "guard\ndivide\nend\n", nil},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "code"), []byte(c.code), 0o600))
		written, err := ApplyProof(dir, schema.Reproduction{Tests: []schema.TestFile{{Path: "a_test"}}, Fix: []schema.FixEdit{guard, c.second}})
		assert.Equal(t, c.written == nil, err != nil, name)
		assert.Equal(t, c.written, written, name)
		code, _ := os.ReadFile(filepath.Join(dir, "code"))
		assert.Equal(t, c.code, string(code), name)
	}
}
