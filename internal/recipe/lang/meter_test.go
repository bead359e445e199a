package lang

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// maxAllocated is all that a runaway may allocate, garbage included, before it is refused.
const maxAllocated = 256 << 20

func assertRefused(t *testing.T, want error, run func() error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := run()
	runtime.ReadMemStats(&after)
	assert.ErrorIs(t, err, want)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(maxAllocated))
}

// doubled returns let clauses that each use the last one twice, as step says, up to v40.
func doubled(first, step string) string {
	source := "let v0 = " + first + "; "
	for i := range 40 {
		source += fmt.Sprintf("let v%d = %s; ", i+1, strings.ReplaceAll(step, "V", fmt.Sprint("v", i)))
	}
	return source
}

func megabyteEnv() Env {
	vars := sampleVars()
	vars.Subject.Text = strings.Repeat("a\n", 1<<19)
	return envOf(vars)
}

func TestRunawayExpressions(t *testing.T) {
	env := megabyteEnv()
	for name, c := range map[string]struct {
		source string
		want   error
	}{
		"doubled text":     {doubled(`"ab"`, "V + V") + "len(v40)", errTooMuchText},
		"doubled list":     {doubled(`[1]`, "concat(V, V)") + "len(v40)", errTooMuchWork},
		"shared list":      {doubled(`[1]`, "[V, V]") + "v30", errTooMuchWork},
		"shared, compared": {doubled(`[1]`, "[V, V]") + "v30 == v30", errTooMuchWork},
		"deep list":        {doubled(`[1]`, "[V]") + "v40", errTooDeep},
		"nested loops":     {`let l = 1..300; all(l, all(l, all(l, true)))`, errTooMuchWork},
		"range":            {`len(1..inputs.huge)`, errTooMuchWork},
		"widest range":     {`let n = 9223372036854775807 + 0; len(-n..n)`, errTooMuchWork},
		"replace":          {`replace(subject.text, "a", subject.text)`, errTooMuchText},
		"join":             {`join(1..9000, subject.text)`, errTooMuchText},
		"split":            {`split(subject.text + subject.text, "")`, errTooMuchWork},
		"copies":           {`map(1..100, subject.text)`, errTooMuchText},
		"searches":         {`count(1..9000, subject.text contains "b")`, errTooMuchWork},
		"pattern":          {`subject.text matches "(a?){900}b"`, errTooMuchWork},
		"infinity":         {`10 ** 999`, errNotFinite},
	} {
		t.Run(name, func(t *testing.T) {
			assertRefused(t, c.want, func() error { _, err := eval(t, c.source, env); return err })
		})
	}
}

func TestRunawayTemplates(t *testing.T) {
	env := megabyteEnv()
	for name, c := range map[string]struct {
		source string
		want   error
	}{
		"range":         {`{{ range .inputs.huge }}{{ end }}`, errTooMuchWork},
		"nested ranges": {`{{ $n := add 1000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}`, errTooMuchWork},
		"doubled text":  {`{{ $s := "ab" }}{{ range 40 }}{{ $t := $s }}{{ $s = print $s $t }}{{ end }}`, errTooMuchText},
		"shared list":   {`{{ $l := list }}{{ range 30 }}{{ $m := $l }}{{ $l = list $l $m }}{{ end }}{{ $l }}`, errTooMuchWork},
		"output":        {`{{ range 17 }}{{ $.subject.text }}{{ end }}`, errTooMuchText},
		"plain output":  {`{{ range 9000 }}` + strings.Repeat("x", 2000) + `{{ end }}`, errTooMuchText},
		"indent":        {`{{ indent 1000 .subject.text }}`, errTooMuchText},
		"replace":       {`{{ replace "" .subject.text .subject.text }}`, errTooMuchText},
		"printf":        {`{{ printf "` + strings.Repeat("%[1]s", 90) + `" .subject.text }}`, errTooMuchText},
		"many matches":  {`{{ regexReplaceAll "a" .subject.text "b" }}`, errTooMuchWork},
		"groups":        {`{{ regexReplaceAll "(?s).+" .subject.text "` + strings.Repeat("$0", 900) + `" }}`, errTooMuchText},
	} {
		t.Run(name, func(t *testing.T) {
			assertRefused(t, c.want, func() error { _, err := render(t, c.source, env); return err })
		})
	}
	for _, source := range []string{`{{ printf (print "%" .inputs.huge "d") 1 }}`, `{{ nindent .inputs.huge "a" }}`} {
		_, err := render(t, source, env)
		assert.ErrorContains(t, err, "width", source)
	}
}

func TestHugeSourcesAreMistakes(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("(", 500_000),
		strings.Repeat("(", 20_000) + "1" + strings.Repeat(")", 20_000),
		strings.Repeat("1+", 20_000) + "1",
		doubled(`{a: 1}`, "{a: V, b: V}") + "v40",
		strings.Repeat("0 < (", 40) + "1" + strings.Repeat(" ? 1 : 2) < 3", 40),
	} {
		_, mistakes := CompileExpr(source, scope, schema.KindAny)
		assert.NotEmpty(t, mistakes, source[:40])
	}
	for _, source := range []string{
		strings.Repeat("{{if 1}}", 100_000),
		"{{" + strings.Repeat("(", 100_000) + "}}",
		"{{ print " + strings.Repeat("1 ", 20_000) + "}}",
	} {
		_, mistakes := CompileTemplate(source, scope)
		assert.NotEmpty(t, mistakes, source[:40])
	}
}

func TestLargeReviewsFit(t *testing.T) {
	vars := sampleVars()
	vars.Findings = slices.Repeat(vars.Findings, 250)
	vars.Subject.Files = slices.Repeat(vars.Subject.Files, 10_000)
	vars.Subject.Text = strings.Repeat("some changed line\n", 1<<20)
	env := envOf(vars)
	for _, source := range []string{
		`all(findings, let f = #; any(findings, .id == f.id && .rank >= f.rank))`,
		`none(findings, changed("db/**", "**/*.sql") || mentions("token", "secret"))`,
		`notes(subject.text) == ""`,
		`all(findings, subject.text[-5:] == "line\n")`,
		`len(sortBy(findings, .rank)) == 500 && subject.text contains "line"`,
	} {
		got, err := eval(t, source, env)
		require.NoError(t, err, source)
		assert.Equal(t, true, got, source)
	}
	got, err := render(t, `{{ trunc 4 .subject.text }}{{ data "all" .findings }}{{ range .findings }}{{ range .raised_by }}{{ len $.findings }}{{ end }}{{ end }}`, env)
	require.NoError(t, err)
	assert.Equal(t, 750, strings.Count(got[strings.LastIndex(got, ">>>"):], "500"))
}
