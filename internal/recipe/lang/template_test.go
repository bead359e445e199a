package lang

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/prompt"
)

var templateValues = map[string]string{
	`{{ (index .findings -1).id }}`:                                                               `F2`,
	`{{ coalesce "" "" | trim }}{{ coalesce 0 0 }}`:                                               ``,
	`{{ round -1.21 1 }} {{ round -0.1 0 }} {{ round 2.5 0 }}`:                                    `-1.2 0 3`,
	`{{ toJson (rest list) }}{{ toJson (initial list) }}`:                                         `[][]`,
	`{{ title "it doesn't 'see' o'brien's a.b" }}`:                                                `It Doesn't 'See' O'Brien's A.B`,
	`{{ wrap 11 "aaaa bbbb\n  cc dd ee ff" }}`:                                                    "aaaa bbbb\n  cc dd ee\nff",
	`{{ wrap 5 "да да долгое слово" }}`:                                                           "да да\nдолгое\nслово",
	`{{ printf "%.2v %.2v %03v %4v" 3.14159 125 -5 1000000.0 }}`:                                  `3.1 125 -05 1000000`,
	`{{ int "9007199254740993" }}`:                                                                `9007199254740993`,
	`{{ range .findings }}{{ $l := .id }}{{ $l = print $l $l }}{{ $l }}{{ end }}`:                 `F1F1F2F2`,
	`{{ $d := dict "s" "no" }}{{ range 2 }}{{ eq $d.s "yes" }}{{ $d = dict "s" "yes" }}{{ end }}`: `falsetrue`,

	`{{ shellWord "a b" | codeBlock "sh" }}`:               "```sh\n'a b'\n```",
	`plain } text`:                                         `plain } text`,
	`{{/* only a comment */}}`:                             ``,
	`{{ "{{" }}`:                                           `{{`,
	`Fix {{ .steps.review.text }}`:                         `Fix {{ .inputs.name }} <b>`,
	`[{{ .loose }}{{ first .steps.cross_exam.findings }}]`: `[]`,
	`{{ .subject.files }} {{ .steps.review.replies }} {{ 1000000.0 }}`:                                                                                        `auth/deep/login.go, README.md [{"role":"a","text":"yes"}] 1000000`,
	`{{ range $i, $f := .findings }}{{ add1 $i }}. {{ $f.id }}/{{ $.inputs.rounds }} {{ end }}`:                                                               `1. F1/3 2. F2/3 `,
	`{{ range .findings }}{{ if ge .rank high }}{{ .title }}{{ else }}{{ break }}{{ end }}{{ end }}`:                                                          `No failover`,
	`{{ range .steps.cross_exam.findings }}x{{ else }}{{ .inputs.rounds }}{{ end }}`:                                                                          `3`,
	`{{ range $id, $s := .steps }}{{ $id }}={{ $s.ran }} {{ end }}`:                                                                                           `cross_exam=false review=true `,
	`{{ range .inputs.rounds }}{{ . }}{{ end }}`:                                                                                                              `012`,
	`{{ with .loose }}a{{ else with first .findings }}{{ .id }}{{ end }}`:                                                                                     `F1`,
	`{{ (index .steps "review" "findings" 1).id }}{{ (last .findings).rank }}`:                                                                                `F21`,
	`{{ $v := "no" }}{{ range .findings }}{{ if eq $v "yes" }}!{{ end }}{{ $v = "yes" }}{{ end }}`:                                                            `!`,
	`{{ $l := list }}{{ range .findings }}{{ $l = append $l . }}{{ end }}{{ (first $l).id }}`:                                                                 `F1`,
	`{{ $d := dict "a" 1 }}{{ $d.a }}{{ keys $d }}{{ values $d }}{{ hasKey $d "b" }}`:                                                                         `1a1false`,
	`{{ if and (gt .steps.review.fields.score 2) (not .inputs.plan_only) (or false true) }}y{{ end }}`:                                                        `y`,
	`{{ lt 1 2 }} {{ le 2 2.0 }} {{ ne 1 1.0 }} {{ eq .subject.kind "text" "diff" }}`:                                                                         `true true false true`,
	`{{ .loose | default "d" }}{{ empty "" }}{{ coalesce "" "c" }}{{ ternary "a" "b" false }}`:                                                                `dtruecb`,
	`{{ printf "%s %03d %.1f%% %q %[2]d" "a" 7 2 .loose }}`:                                                                                                   `a 007 2.0% "" 7`,
	`{{ print 1 "a" }}{{ println 1 2 }}{{ cat "a" "b" }}{{ toString 1.5 }}`:                                                                                   "1a1 2\na b1.5",
	`{{ toJson (list "<") }}{{ toPrettyJson (list 1) }}{{ quote "a" }}{{ squote 1 }}`:                                                                         "[\"<\"][\n  1\n]\"a\"'1'",
	`{{ trunc 2 .inputs.name }} {{ trunc -4 .inputs.name }} {{ substr 1 8 .inputs.name }}`:                                                                    `hé örld éllo wö`,
	`{{ abbrev 5 .inputs.name }} {{ slice .inputs.name 1 2 }} {{ len .inputs.name }}`:                                                                         `hé... é 11`,
	`{{ upper "é" }}{{ lower "B" }}{{ title "c d" }} {{ snakecase "AbC" }} {{ kebabcase "AbC" }}`:                                                             `ÉbC D ab_c ab-c`,
	`{{ " -xay- " | trim | trimAll "-" | trimPrefix "x" | trimSuffix "y" | replace "a" "b" }}`:                                                                `b`,
	`{{ contains "b" "abc" }} {{ hasPrefix "a" "ab" }} {{ hasSuffix "a" "ab" }}`:                                                                              `true true false`,
	`{{ "a b" | wrap 1 | indent 1 }}{{ nindent 2 "c" }} {{ len .findings | plural "x" "xs" }}`:                                                                " a\n b\n  c xs",
	`{{ base "a/b.go" }} {{ dir "a/b.go" }} {{ ext "a/b.go" }} {{ sha256sum "" | trunc 4 }}`:                                                                  `b.go a .go e3b0`,
	`{{ regexMatch "^a" "ab" }} {{ regexFind "\\d+" "a12" }} {{ regexFindAll "\\d" "1a2" -1 }} {{ regexReplaceAll "(a)b" "xabyab" "${1}!" }}`:                 `true 12 1, 2 xa!ya!`,
	`{{ add 1 2 }} {{ sub 1 2 }} {{ mul 2 3 }} {{ div 7 2 }} {{ mod 7 2 }} {{ max 1 2 }} {{ min 1 2 }} {{ int "4" }}`:                                         `3 -1 6 3 1 2 1 4`,
	`{{ addf 0.1 0.2 }} {{ subf 1 0.5 }} {{ mulf 2 1.5 }} {{ round (divf 1 3) 2 }} {{ ceil 1.1 }} {{ floor 1.9 }} {{ float64 "2.5" }}`:                        `0.3 0.5 3 0.33 2 1 2.5`,
	`{{ splitList "," "b,,a,b" | compact | uniq | sortAlpha | reverse | join "+" }}`:                                                                          `b+a`,
	`{{ rest (list 1 2) }} {{ initial (list 1 2) }} {{ rest list }}{{ prepend (list 1) 0 }}; {{ without (concat (list 1) (list 2)) 1 }} {{ has 1 (list 1) }}`: `2 1 0, 1; 2 true`,
	`{{ glob "db/a.sql" "db/*" }}`: `true`,
	`{{ changed "auth/**" }} {{ mentions "TOKEN" }} {{ markers "[CLARIFY] Who?" }}{{ notes "" }}{{ diff "" "" }}`: `true true 1`,
	`{{ .steps.review.text | data "review" }}`:   prompt.Fence("review", "{{ .inputs.name }} <b>"),
	`{{ data "earlier" .steps.review.replies }}`: prompt.Fence("earlier", "[\n  {\n    \"role\": \"a\",\n    \"text\": \"yes\"\n  }\n]"),
}

func TestTemplateValues(t *testing.T) {
	env := envOf(sampleVars())
	for source, want := range templateValues {
		got, err := render(t, source, env)
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	assert.Equal(t, envOf(sampleVars()), env, "nothing changes the scope")
}

var templateMistakes = map[string]string{
	`{{ «/*» a well-known case */ }}`:                           `comment`,
	"é\n{{ .steps.«rveiew».text }}":                             `unknown step "rveiew"; did you mean "review"?`,
	`{{ .«stpes» }}`:                                            `did you mean "steps"?`,
	`{{ .«stpes».review }}`:                                     `did you mean "steps"?`,
	`{{ $.inputs.«ronuds» }}`:                                   `unknown input`,
	`{{ with .roles }}{{ .«jugde».seated }}{{ end }}`:           `unknown role`,
	`{{ with .steps.review }}{{ else }}{{ .«text» }}{{ end }}`:  `unknown field "text"`,
	`{{ range .findings }}{{ .«titel» }}{{ end }}`:              `did you mean "title"?`,
	`{{ range $f := .findings }}{{ $f.«titel» }}{{ end }}`:      `did you mean "title"?`,
	`{{ range .findings }}{{ «.inputs».rounds }}{{ end }}`:      `write $.inputs.rounds`,
	`{{ $s := .steps.review }}{{ $s.fields.«verdcit» }}`:        `did you mean "verdict"?`,
	`{{ index .steps «"nope"» }}`:                               `unknown step "nope"`,
	`{{ (index .findings 0).«x» }}`:                             `unknown field "x"`,
	`{{ (.findings | first).«x».y }}`:                           `unknown field "x"`,
	`{{ .findings.«title» }}`:                                   `use range`,
	`{{ .loose.«x» }}`:                                          `untyped`,
	`{{ index .loose «"x"» }}`:                                  `untyped`,
	`{{ .outputs.«x» | default "d" }}`:                          `there are none here`,
	`{{ «steps».review.text }}`:                                 `write .steps.review.text`,
	`${{ «inputs».rounds }}`:                                    `write .inputs.rounds`,
	`{{ range .findings }}{{ «title» }}{{ end }}`:               `write .title`,
	`{{ range .findings }}{{ «subject».text }}{{ end }}`:        `write $.subject.text`,
	`{{ range «.subject.text» }}{{ .x }}{{ end }}`:              `range needs a list`,
	`{{ if eq .subject.kind «"dif"» }}{{ end }}`:                `did you mean "diff"?`,
	`{{ if .subject.kind | ne «"dif"» }}{{ end }}`:              `did you mean "diff"?`,
	`{{ has .subject.kind (list "text" «"dif"») }}`:             `did you mean "diff"?`,
	`{{ range .findings }}{{ «lt» .severity "high" }}{{ end }}`: `ge .rank high`,
	`{{ eq «.inputs.rounds "3"» }}`:                             `cannot compare`,
	`{{ «uper» "a" }}`:                                          `did you mean "upper"?`,
	`{{ «data» .subject.text }}`:                                `given 1 argument; write data LABEL VALUE`,
	`{{ "a" | «upper» "b" }}`:                                   `given 2 arguments`,
	`{{ «.findings» | upper }}`:                                 `must be a string`,
	`{{ upper «(len .findings)» }}`:                             `whole number`,
	`{{ add «1.5» 1 }}`:                                         `whole number`,
	`{{ len «.inputs.rounds» }}`:                                `a list or a string`,
	`{{ «.subject.text» "a" }}`:                                 `not a function`,
	`{{ «filter» .findings }}`:                                  `function of expressions`,
	`{{ «_print» 1 }}`:                                          `unknown function`,
	`{{ «dict» "a" }}`:                                          `no value`,
	`{{ regexMatch «"["» "a" }}`:                                `bad regular expression`,
	`{{ changed «"{a"» }}`:                                      `not a valid glob`,
	`{{ printf "%d" «.inputs.name» }}`:                          `whole number`,
	`{{ printf «"%s %s"» "a" }}`:                                `takes 2 values`,
	`{{ «nil» }}`:                                               `nil`,

	`{{ 1 }} {{ .steps.«cross-exam».text }} {{ 2 }}`:    `as in cross_exam`,
	"{{ 1\n}}\n{{ if .inputs.rounds «==» 1 }}{{ end }}": `eq A B`,
	`{{ len«(».findings) }}`:                            `after spaces`,
	`{{ 1 }} «{{» .inputs.name } and {{ 2 }}`:           `never closed`,
	`a «{{» .inputs.name`:                               `never closed`,
	`{{ «if» true }}{{ with 1 }}{{ end }}`:              `has no {{ end }}`,
	`{{ "}}" }}{{ «end» }}`:                             `belongs to no`,
	`{{ 1 }}{{ «$x» }}`:                                 `undefined variable`,

	`{{ range «20000000» }}{{ end }}`:                                            `at most 10000`,
	`{{ range 1000 }}{{ range «1000» }}{{ end }}{{ end }}`:                       `at most 10000`,
	`{{range 2}}{{range 2}}{{range 2}}{{range «2»}}{{end}}{{end}}{{end}}{{end}}`: `nest at most 3`,
	`{{ $s := "ab" }}{{ range 30 }}{{ $s = «print» $s $s }}{{ end }}`:            `doubles $s`,
	`{{ «define» "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:            `not allowed`,
	`{{ «define» "text" }}x{{ end }}`:                                            `not allowed`,
	`{{ «template» "text" . }}{{ 1 }}`:                                           `not allowed`,
	`{{ «block» "a" . }}{{ end }}`:                                               `not allowed`,
	`{{ printf «"%999999999d"» 1 }}`:                                             `width`,
	`{{ printf «"%*d"» 999999999 1 }}`:                                           `unknown directive`,
	`{{ indent «999999999» "a" }}`:                                               `width`,
}

func TestTemplateMistakes(t *testing.T) {
	assertMistakes(t, func(source string) []Mistake {
		_, mistakes := CompileTemplate(source, scope)
		return mistakes
	}, templateMistakes)
}

func TestTemplateFailures(t *testing.T) {
	for source, message := range map[string]string{
		`{{ index .steps .inputs.name }}`:                `index: unknown field "héllo wörld"`,
		`{{ index .findings 2 }}`:                        `no item 2 in a list of 2 items`,
		`{{ (first .steps.cross_exam.findings).title }}`: `title`,
		`{{ div 1 (len .steps.cross_exam.findings) }}`:   `divides by zero`,
		`{{ index .findings .loose }}`:                   `got nil`,
		`{{ index .findings -3 }}`:                       `no item -3`,
		`{{ fail "no plan" }}`:                           `no plan`,
		`{{ upper .loose }}`:                             `got nil where a string is needed`,
	} {
		got, err := render(t, source, envOf(sampleVars()))
		assert.ErrorContains(t, err, message, source)
		assert.Empty(t, got)
	}
	_, err := render(t, `{{ .inputs.name }}`, Env{})
	assert.ErrorContains(t, err, "inputs", "a missing variable is never <no value>")
}

func TestUnfencedUses(t *testing.T) {
	for source, want := range map[string]string{
		`{{ .steps.review.text }}`:                                                                  "steps.review.text",
		`{{ .steps.review.text | upper | printf "%s" }}`:                                            "steps.review.text",
		`{{ $t := .steps.review.text }}{{ $t }}`:                                                    "steps.review.text",
		`{{ $t := "" }}{{ if true }}{{ $t = .subject.text }}{{ end }}{{ $t }}`:                      "subject.text",
		`{{ with .steps.review }}{{ .text }}{{ end }}`:                                              "steps.review.text",
		`{{ range .findings }}{{ .severity }} {{ .title }}{{ end }}`:                                "findings.title",
		`{{ $p := "" }}{{ range .findings }}{{ $p }}{{ $p = .title }}{{ end }}`:                     "findings.title",
		`{{ $t := .subject.text }}{{ range 2 }}{{ $t = "" }}{{ end }}{{ $t }}`:                      "subject.text",
		`{{ $t := .subject.text }}{{ if false }}{{ $t = data "t" $t }}{{ end }}{{ $t }}`:            "subject.text",
		`{{ $t := .subject.text }}{{ $t = data "t" $t }}{{ $t }}`:                                   "",
		`{{ data "t" .subject.text | trunc -40 }}`:                                                  "subject.text",
		`{{ trunc -40 .subject.text | data "t" | indent 2 }}`:                                       "",
		`{{ (first .findings).title }}`:                                                             "findings",
		`{{ index .steps "review" "text" }}`:                                                        "steps.review.text",
		`{{ data .steps.review.text "x" }}`:                                                         "steps.review.text",
		`{{ data "a" .steps.review.text }}{{ .subject.text | trim | data "b" }}`:                    "",
		`{{ if .steps.review.text }}{{ len .findings }}{{ .steps.review.fields.verdict }}{{ end }}`: "",
	} {
		template, mistakes := CompileTemplate(source, scope)
		require.Empty(t, mistakes, source)
		var unfenced []string
		for _, use := range template.Uses() {
			if use.Unfenced {
				unfenced = append(unfenced, strings.Join(use.Path, "."))
			}
		}
		assert.Equal(t, want, strings.Join(unfenced, " "), source)
	}
	template, _ := CompileTemplate(`é {{ .inputs.name }}`, scope)
	assert.Equal(t, []Use{{Path: []string{"inputs", "name"}, Offset: 6, Length: 12, Unfenced: true}}, template.Uses())
}

func TestConcurrentUse(t *testing.T) {
	env := envOf(sampleVars())
	template, _ := CompileTemplate(`{{ range .findings }}{{ .id | lower }}{{ end }}`, scope)
	predicate, _ := CompilePredicate(`mentions("token") && .rank == high`, scope)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			text, err := template.Render(env)
			assert.NoError(t, err)
			assert.Equal(t, "f1f2", text)
			matched, err := predicate.Match(env, env.Vars["findings"].([]any)[0])
			assert.NoError(t, err)
			assert.True(t, matched)
		})
	}
	group.Wait()
}
