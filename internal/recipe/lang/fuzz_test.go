package lang

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func addSeeds[V any](f *testing.F, tables map[string]V) {
	for source := range tables {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(source))
	}
}

func requireInside(t *testing.T, source string, mistakes []Mistake) {
	for _, m := range mistakes {
		require.True(t, m.Offset >= 0 && m.Length >= 0 && m.Offset+m.Length <= len(source) && m.Message != "", "%+v", m)
	}
}

func FuzzExpr(f *testing.F) {
	addSeeds(f, exprValues)
	addSeeds(f, exprMistakes)
	env := envOf(sampleVars())
	f.Fuzz(func(t *testing.T, source string) {
		predicate, mistakes := CompilePredicate(source, scope)
		requireInside(t, source, mistakes)
		if predicate != nil {
			matched, err := predicate.Match(env, env.Vars["findings"].([]any)[0])
			require.False(t, matched && err != nil)
		}
		e, mistakes := CompileExpr(source, scope, schema.KindAny)
		requireInside(t, source, mistakes)
		require.Equal(t, e == nil, len(mistakes) > 0)
		if e == nil {
			return
		}
		_, err := e.program()
		require.NoError(t, err, "what is checked compiles")
		require.LessOrEqual(t, len(e.Explain(env)), maxExplained)
		if value, err := e.Eval(env); err == nil && value != nil {
			_, err = json.Marshal(value)
			require.NoError(t, err)
			_, err = conform(value, e.Type().Kind)
			require.NoError(t, err, "the value has the type that was promised")
		}
	})
}

func FuzzTemplate(f *testing.F) {
	addSeeds(f, templateValues)
	addSeeds(f, templateMistakes)
	env := envOf(sampleVars())
	f.Fuzz(func(t *testing.T, source string) {
		template, mistakes := CompileTemplate(source, scope)
		requireInside(t, source, mistakes)
		require.Equal(t, template == nil, len(mistakes) > 0)
		if template == nil {
			return
		}
		text, err := template.Render(env)
		if err != nil {
			require.NotContains(t, err.Error(), "runtime error")
		}
		if !strings.Contains(source, "value") {
			require.NotContains(t, text, "<no value>")
		}
	})
}
