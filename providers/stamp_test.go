package providers

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestWhatChangesADefinition(t *testing.T) {
	bin, home := isolate(t), os.Getenv("HOME")
	require.NoError(t, os.Mkdir("my tools", 0o700))
	require.NoError(t, os.Mkdir(".git", 0o700))
	require.NoError(t, os.Mkdir(os.Getenv("HOME")+"/.claude", 0o700))
	write := func(name, text string) func() {
		return func() { require.NoError(t, os.WriteFile(name, []byte(text), 0o600)) }
	}
	command := func(argv ...string) schema.ProviderConfig { return schema.ProviderConfig{Command: argv} }
	header := func(name string) schema.ProviderConfig {
		return schema.ProviderConfig{Headers: map[string]schema.Header{name: {Env: "ROUTE"}}}
	}
	write("llm.py", "one")()
	for i, c := range []struct {
		name    string
		config  schema.ProviderConfig
		do      func()
		changes bool
	}{
		{"mine=command", command("sh", "llm.py"), func() { require.NoError(t, os.Chtimes("llm.py", time.Time{}, time.Unix(1, 0))) }, false},
		{"mine=command", command("sh", "-c", "python3 llm.py"), write("llm.py", "two"), true},
		{"mine=command", command("sh", "-c", "python3 llm.py 2>>calls.log"), write("calls.log", "one"), false},
		{"mine=command", command("sh", "-c", "python3 ~/a.py"), write(home+"/a.py", "one"), true},
		{"mine=command", command("sh", "-c", "python3 $HOME/b.py"), write(home+"/b.py", "one"), true},
		{"mine=command", command("sh", "-c", `python3 "my tools/c.py"`), write("my tools/c.py", "one"), true},
		{"mine=command", command("sh", "-c", "cd 'my tools' && python3 d.py"), write("my tools/d.py", "one"), true},
		{"mine=command", command("sh", "-c", "e.sh | cat"), write(bin+"/e.sh", "one"), true},
		{"mine=command", command("sh", "-c", "f.cmd --quiet"), write("f.cmd", "one"), true},
		{"mine=command", command("sh"), func() { t.Setenv("MODEL", "large") }, true},
		{"mine=command", command("sh"), func() { t.Setenv("OUR_API_BASE", "other") }, true},
		{"claude", command("sh", "llm.py"), write("llm.py", "six"), true},
		{"claude", command(), write(os.Getenv("HOME")+"/.claude/settings.json", `{"model": "opus"}`), true},
		{"kimi", command(), func() { t.Setenv("KIMI_MODEL_NAME", "other") }, true},
		{"openai", header("X-Route"), func() { t.Setenv("ROUTE", "large") }, true},
		{"openai", header("Authorization"), func() { t.Setenv("ROUTE", "renewed") }, false},
	} {
		before := configure(t, c.name, c.config).Definition
		c.do()
		assert.Equal(t, c.changes, before != configure(t, c.name, c.config).Definition, "row %d", i)
	}
}
