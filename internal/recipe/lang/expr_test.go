package lang

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

var exprValues = map[string]any{
	`max(map(steps.cross_exam.findings, .rank)) >= high`:                       false,
	`min(map(steps.cross_exam.findings, .rank)) ?? 9`:                          9,
	`take(findings, max(loose ?? 0, loose ?? 0))`:                              []any{},
	`"critical" in [findings[0].severity, findings[0].effort]`:                 false,
	`find(findings, .rank == critical)?.file matches "^auth/"`:                 false,
	`changed("{a/*.{c,h},b/*.{c,h},c/*.{c,h},d/*.{c,h},e/*.{c,h},f/*.{c,h}}")`: false,

	`inputs.rounds - 1`:                                            2,
	`inputs.rounds-1`:                                              2,
	`inputs.rounds-subject.added`:                                  -9,
	`inputs.rounds / 2`:                                            1.5,
	`1 < inputs.rounds + len(findings) < 9`:                        true,
	`1 < markers("") + 2 < 9`:                                      true,
	`inputs.rounds in 1..3`:                                        true,
	`any(findings, .rank >= high)`:                                 true,
	`all(findings, .rank >= high)`:                                 false,
	`none(findings, .effort != "") && one(findings, .rank == low)`: true,
	`count(findings, "b" in .raised_by)`:                           2,
	`findings | filter(.status not in ["single"]) | map(.id)`:      []any{"F1"},
	`filter(findings, .rank > critical)`:                           []any{},
	`let bad = filter(findings, .rank > low); len(bad)`:            1,
	`map(findings, let f = #; count(findings, .rank > f.rank))`:    []any{0, 1},
	`map(findings, #index)`:                                        []any{0, 1},
	`map(sortBy(findings, .rank), .id)`:                            []any{"F2", "F1"},
	`sortBy(1..30, # % 2, "desc")[:4]`:                             []any{1, 3, 5, 7},
	`sort(["b", "a"])`:                                             []any{"a", "b"},
	`find(findings, .rank == critical)?.title ?? "none"`:           "none",
	`findLast(findings, true).id + string(findIndex(findings, true)) + string(findLastIndex(findings, true))`: "F201",
	`first(steps.cross_exam.findings) == nil`:                          true,
	`last(findings).id + findings[0].id`:                               "F2F1",
	`steps["review"].fields.verdict == "REVISE"`:                       true,
	`steps.cross_exam.fields.verdict == ""`:                            true,
	`sum(findings, .rank) + sum([1, 2])`:                               7,
	`[mean([1, 2]), median([1, 2, 9]), mean([])]`:                      []any{1.5, 2.0, 0.0},
	`[max(map(findings, .rank)), min(4, 2), abs(-2)]`:                  []any{3, 2, 2},
	`[ceil(1.2), floor(1.8), round(1.5), int("7"), int(2.9), ceil(2)]`: []any{2, 1, 2, 7, 2, 2},
	`float("1.5")`: 1.5,
	`inputs.name[0:2] + inputs.name[-4:] + inputs.name[50:]`: "héörld",
	`len(inputs.name)`:                                                               11,
	`uniq(flatten(map(findings, .raised_by)))`:                                       []any{"a", "b"},
	`take(reverse(concat([1], [2, 3])), 2)`:                                          []any{3, 2},
	`[keys({b: 1, a: 2}), values({b: 1, a: 2})]`:                                     []any{[]any{"a", "b"}, []any{2, 1}},
	`join(split(replace(upper("a b"), " ", "-"), "-"), lower("X"))`:                  "AxB",
	`trim(" a ") + trim("-b-", "-") + trimPrefix("xc", "x") + trimSuffix("dx", "x")`: "abcd",
	`hasPrefix("ab", "a") && hasSuffix("ab", "b") && subject.text contains "token"`:  true,
	`subject.text matches "(?i)oauth" && subject.text not matches "^x"`:              true,
	`toJSON(["<"])`:                        "[\n  \"<\"\n]",
	`if inputs.plan_only { 1 } else { 2 }`: 2,
	`steps.review.text`:                    "{{ .inputs.name }} <b>",
	`changed("db/**", "auth/**")`:          true,
	`glob("db/a/b.sql", "x", "db/**")`:     true,
	`glob("db/a/b.sql", "*.sql")`:          false,
	`glob("", "**")`:                       false,
	`changed("auth/*")`:                    false,
	`changed("**/*.{md,txt}")`:             true,
	`mentions("oauth") && mentions("CAFÉ") && mentions("c++") && mentions("the oauth") && mentions("数据库")`: true,
	`mentions("auth", "caf", "tok")`:                            false,
	"markers('[CLARIFY] Which? `[CLARIFY]`')":                   1,
	`notes("# Plan\n\nUse Redis. [CONTESTED: it is one node]")`: "1. CONTESTED, line 3\n   > # Plan\n   >\n   > Use Redis. [CONTESTED: it is one node]",
	`diff("a\r\nb\r\n", "a\nb")`:                                "",
	`codeBlock("diff", " \x60\x60\x60")`:                        "````diff\n ```\n````",
	`shellWord("prr/1.2")`:                                      "prr/1.2",
	`shellWord("it's $(x)") + shellWord("")`:                    `'it'\''s $(x)'''`,
	`diff("a", "b")`:                                            "--- old\n+++ new\n@@ -1 +1 @@\n-a\n+b\n",
	`data("x", 1) contains "\n1\n"`:                             true,
}

func TestExpressionValues(t *testing.T) {
	env := envOf(sampleVars())
	for source, want := range exprValues {
		got, err := eval(t, source, env)
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	assert.Equal(t, envOf(sampleVars()), env, "nothing changes the scope")
}

var exprMistakes = map[string]string{
	`any(findings, .rank in «critical..high»)`:                  `write high..critical`,
	`subject.files not «contains» "a"`:                          `write "a" not in subject.files`,
	`"a" not in «subject.text»`:                                 `write subject.text not contains "a"`,
	`«contains»(subject.text, "a")`:                             `is an operator`,
	`«max(loose, 1) == "3"»`:                                    `cannot compare`,
	`inputs.rounds «=» 1 // don't`:                              `write ==`,
	`1 == inputs.rounds-1«)»`:                                   `closes nothing`,
	`inputs.rounds-1«=»2`:                                       `write ==`,
	`subject.kind !=«=» "diff"`:                                 `!=`,
	`inputs.name == «"${{ inputs.name }}"»`:                     `not filled in`,
	`changed(«"[{]{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b}"»)`: `alternatives`,

	`steps.«rveiew».ran`:    `unknown step "rveiew"; did you mean "review"? (choose from: review, cross_exam)`,
	`steps[«"rveiew"»].ran`: `unknown step "rveiew"`,
	`roles.«jugde».seated`:  `unknown role "jugde"; did you mean "judge"?`,
	`inputs.«ronuds»-1 > 0`: `unknown input "ronuds"`,
	`outputs.«x»`:           `unknown output "x"; there are none here`,
	`len(«fnidings») > 0`:   `unknown name "fnidings"; did you mean "findings"?`,
	`«rounds» > 1`:          `did you mean inputs.rounds?`,
	`«yes»`:                 `write true`,
	`«$env» != nil`:         `unknown name`,
	`«$meter» != nil`:       `unknown name`,
	"'é数' != '' &&\n  any(findings, .«rnak» > 1)": `did you mean "rank"?`,
	`any(findings, «rank» > 1)`:                   `write .rank`,
	`any(findings, «.inputs».plan_only)`:          `without the leading dot`,
	`any(findings, any(.thread, .«stnace» == 1))`: `did you mean "stance"?`,
	`let f = first(findings); f.«titel» == ""`:    `did you mean "title"?`,
	`let «high» = 1; true`:                        `is taken`,
	`findings | filter(.upheld) | all(.«x»)`:      `unknown field "x"`,
	`findings.«length» > 0`:                       `write len(findings)`,
	`subject.text.«size» > 0`:                     `it is a string`,
	`subject.text.«lower»() == ""`:                `no methods`,
	`loose.«x»`:                                   `it is untyped`,
	`any(loose, .«x»)`:                            `it is untyped`,
	`«loose»`:                                     `untyped`,

	`any(findings, .severity «>=» "high")`:        `.rank >= high`,
	`any(findings, .severity «>=» high)`:          `.rank >= high`,
	`any(findings, .rank >= «"high"»)`:            `without quotes`,
	`any(findings, .severity == «high»)`:          `write "high"`,
	`any(findings, .status == «contested»)`:       `put it in quotes`,
	`any(findings, .severity == «"hihg"»)`:        `did you mean "high"? (choose from: critical, high, medium, low)`,
	`any(findings, «"HIGH"» != .severity)`:        `did you mean "high"?`,
	`any(findings, .effort == «"tiny"»)`:          `(choose from: low, medium, high)`,
	`any(findings, .severity == «""»)`:            `unknown value ""`,
	`any(findings, «.severity == .status»)`:       `no value in common`,
	`subject.kind in ["diff", «"file"»]`:          `did you mean "files"?`,
	`let ok = [«"file"»]; subject.kind not in ok`: `did you mean "files"?`,
	`«"major"» in map(findings, .severity)`:       `unknown value "major"`,
	`map(findings, .status) == [«"singel"»]`:      `did you mean "single"?`,
	`len(sortBy(findings, «.severity»)) > 0`:      `sort by .rank`,
	`max(«map(findings, .severity)») == "high"`:   `strings cannot be ordered`,
	`«findings» > 0`:                              `write len(findings)`,
	`«inputs.rounds == "3"»`:                      `cannot compare`,
	`subject.files «contains» "a"`:                `write "a" in subject.files`,
	`"a" in «subject.text»`:                       `write subject.text contains "a"`,
	`"n" + «inputs.rounds» == ""`:                 `string()`,
	`inputs.plan_only && «findings»`:              `len(findings) > 0`,
	`!«inputs.name»`:                              `true or false`,
	`«len(findings)»`:                             `a condition must be true or false, but len(findings) is a whole number`,
	`any(findings, «.title»)`:                     `CONDITION in any(LIST, CONDITION)`,
	`count(«findings») > 0`:                       `true or false`,
	`1 / «0» > 1`:                                 `divides by zero`,

	`steps.«cross-exam».ran`:                 `read as a subtraction; names are snake_case, as in cross_exam`,
	`!inputs.«plan-only»`:                    `plan_only`,
	`steps.«review-a-b».ran`:                 `subtraction`,
	`steps.«review-2».ran`:                   `subtraction`,
	`«{{» .inputs.plan_only }}`:              `not a template`,
	`«${{» inputs.plan_only }}`:              `leave out ${{ }}`,
	`inputs.rounds > «{{» .subject.added }}`: `not a template`,
	`inputs.name == «"{{ .subject.text }}"»`: `not filled in`,
	`«.»inputs.plan_only`:                    `write inputs.plan_only`,
	`inputs.rounds «=» 1`:                    `write ==`,
	`«.»rank >= high`:                        `only inside a predicate`,
	`inputs.plan_only «|» true`:              `write || for or`,
	`any(findings, f «=>» f.upheld)`:         `no arrow`,
	`inputs.name == «“»a”`:                   `curly quote`,
	`«not» subject.kind == "diff"`:           `not (A == B)`,
	`true «AND» false`:                       `&&`,
	`any«(»findings, .upheld`:                `never closed`,
	`inputs.name == «"abc»`:                  `never closed`,
	`inputs.rounds «>»`:                      `ends too soon`,
	`true «false»`:                           `unexpected false`,
	`«true»; false`:                          `thrown away`,
	`«» `:                                    `empty`,

	`subject.text matches «"(a"»`:                        `bad regular expression: missing closing )`,
	`changed("a", «"[a"»)`:                               `not a valid glob`,
	`glob(«"db/**"», "a")`:                               `the path comes first`,
	`changed(«"auth/"»)`:                                 `write "auth/**"`,
	`changed(«"./auth/**"»)`:                             `write "auth/**"`,
	`changed(«["a"]»)`:                                   `must be a string`,
	`«changed»()`:                                        `write changed(GLOB...)`,
	`mentions(«" "»)`:                                    `empty`,
	`«chnaged»("a")`:                                     `did you mean "changed"?`,
	`«now»() != nil`:                                     `clock`,
	`«repeat»("a", 9) == ""`:                             `any size`,
	`«fromJSON»("{}").x`:                                 `untyped`,
	`len(«1..20000000») > 0`:                             `at most 10000`,
	`all(1..9, all(1..9, all(1..9, all(1..9, «true»))))`: `nest at most 3`,
}

func TestExpressionMistakes(t *testing.T) {
	assertMistakes(t, func(source string) []Mistake {
		_, mistakes := CompileExpr(source, scope, schema.KindBool)
		return mistakes
	}, exprMistakes)
}

func TestAllMistakesAreReportedInOrder(t *testing.T) {
	e, mistakes := CompileExpr(`inputs.a || steps.b.ran || subject.kind == "c"`, scope, schema.KindBool)
	assert.Nil(t, e)
	require.Len(t, mistakes, 3)
	assert.Equal(t, []int{7, 18, 43}, []int{mistakes[0].Offset, mistakes[1].Offset, mistakes[2].Offset})
}

func TestAWholeNumberCannotBeAQuotient(t *testing.T) {
	assertMistakes(t, func(source string) []Mistake {
		_, mistakes := CompileExpr(source, scope, schema.KindInt)
		return mistakes
	}, map[string]string{`«inputs.rounds / 2»`: "int()", `«2.7»`: "whole number", `«"3"»`: "whole number"})
}

func TestPredicates(t *testing.T) {
	vars := sampleVars()
	e, mistakes := CompilePredicate(`.rank >= high && len(findings) == 2 // both`, scope)
	require.Empty(t, mistakes)
	assert.Len(t, e.Uses(), 1, "its own finding is not read from the scope")
	for i, want := range []bool{true, false} {
		got, err := e.Match(envOf(vars), Value(vars.Findings[i]))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	assertMistakes(t, func(source string) []Mistake {
		_, mistakes := CompilePredicate(source, scope)
		return mistakes
	}, map[string]string{
		`.title == "é" && .«rnak» > 1`: `did you mean "rank"?`,
		`.severity «>=» "high"`:        `.rank >= high`,
		`«.title»`:                     `true or false`,
		`«#index» < 5`:                 `no position`,
		`glob(.file, "a")«)»`:          `closes nothing`,
		`.title == "f()"«)» || (true`:  `closes nothing`,
		`.rank «>»`:                    `ends too soon`,
		`«(».rank > 1`:                 `never closed`,
		`true«)» || (true`:             `closes nothing`,
		`true«)» | all(true`:           `closes nothing`,
	})
}

func TestResultTypes(t *testing.T) {
	text := schema.Type{Kind: schema.KindString}
	for source, want := range map[string]schema.Type{
		`filter(findings, .upheld)`:      schema.TypeOf[[]schema.Finding](),
		`sortBy(findings, .rank)[:3]`:    schema.TypeOf[[]schema.Finding](),
		`map(findings, .title)`:          schema.TypeOf[[]string](),
		`subject.kind`:                   {Kind: schema.KindString, Enum: []string{"text", "files", "diff"}},
		`inputs.plan_only ? "GO" : "NO"`: {Kind: schema.KindString, Enum: []string{"GO", "NO"}},
		`true ? "GO" : inputs.name`:      text,
		`"GO"`:                           text,
		`1 + 0.5`:                        {Kind: schema.KindNumber},
		`[]`:                             schema.TypeOf[[]any](),
		`{n: len(findings)}`:             {Kind: schema.KindObject, Members: []schema.Member{{Name: "n", Type: schema.TypeOf[int]()}}},
	} {
		e, mistakes := CompileExpr(source, scope, schema.KindAny)
		require.Empty(t, mistakes, source)
		assert.Equal(t, want, e.Type(), source)
	}
}

func TestAFailureIsNeverFalse(t *testing.T) {
	for source, message := range map[string]string{
		`first(steps.cross_exam.findings).upheld`:  "upheld",
		`first(steps.cross_exam.findings)?.upheld`: "got nil",
		`findings[5].upheld`:                       "out of range",
		`1 / len(steps.cross_exam.findings) > 0`:   "divides by zero",
		`int(inputs.name) > 0`:                     "is not a number",
		`changed("[" + inputs.name)`:               "not a valid glob",
		`subject.text matches ("(" + inputs.name)`: "bad regular expression",
	} {
		e, mistakes := CompileExpr(source, scope, schema.KindBool)
		require.Empty(t, mistakes, source)
		_, err := e.Eval(envOf(sampleVars()))
		assert.ErrorContains(t, err, message, source)
	}
}

func TestExpressionUses(t *testing.T) {
	e, mistakes := CompileExpr(`let s = steps; s.review.ran && inputs.rounds > low`, scope, schema.KindBool)
	require.Empty(t, mistakes)
	assert.Equal(t, []Use{
		{Path: []string{"steps"}, Offset: 8, Length: 5},
		{Path: []string{"steps", "review", "ran"}, Offset: 15, Length: 12},
		{Path: []string{"inputs", "rounds"}, Offset: 31, Length: 13},
	}, e.Uses())
}

func TestExplain(t *testing.T) {
	for source, want := range map[string][]string{
		`len(findings) == 0`:                          {`len(findings) = 2`},
		`subject.kind == "text" && !steps.review.ran`: {`subject.kind = "diff"`, `steps.review.ran = true`},
		`all(findings, .rank >= high)`:                {`all(findings, .rank >= high) = false`, `map(findings, .rank) = [3,1]`},
		`any(findings, glob(.id, "x"))`:               {`any(findings, glob(.id, "x")) = false`, `map(findings, .id) = ["F1","F2"]`},
		`let f = findings[0]; f.id in ["x"]`:          {`f.id = "F1"`},
		`len(findings) > 5 && findings[5].id == "x"`:  {`len(findings) = 2`, `findings[5].id: index out of range: 5 (array length is 2)`},
	} {
		e, mistakes := CompileExpr(source, scope, schema.KindBool)
		require.Empty(t, mistakes, source)
		assert.Equal(t, want, e.Explain(envOf(sampleVars())), source)
	}
}

func TestMentionsFindsAWordHoweverItIsWritten(t *testing.T) {
	for text, word := range map[string]string{
		"holds personal\r\n  data": "personal data",
		"サーバーAPI":                  "api",
		"ພາສາລາວ":                  "ລາວ",
		"ΚΩΔΙΚΌΣ":                  "κωδικός",
		"İZMİR":                    "izmir",
		"\u26a0\ufe0fBREAKING: x":  "breaking",
		"se\u0301curite\u0301":     "sécurité",
	} {
		vars := sampleVars()
		vars.Subject.Text = text
		got, err := eval(t, `mentions("`+word+`")`, envOf(vars))
		require.NoError(t, err)
		assert.Equal(t, true, got, word)
	}
}

func TestMentionsReadsADiffWithoutItsMarks(t *testing.T) {
	vars := sampleVars()
	vars.Subject.Text = "--force it\n\ndiff --git a/db/up.sql b/db/up.sql\nnew file mode 100644\n--- /dev/null\n+++ b/db/up.sql\n" +
		"@@ -1,2 +1,2 @@ setup\n DROP\n--- old view\n+  TABLE users;\n\\ No newline at end of file\n"
	for word, want := range map[string]bool{
		"drop table": true, "-- old view": true, "db/up.sql": true, "--force": true, "setup": true,
		"git": false, "null": false, "mode": false, "file": false, "a": false,
	} {
		got, err := eval(t, `mentions("`+word+`")`, envOf(vars))
		require.NoError(t, err)
		assert.Equal(t, want, got, word)
	}
}
