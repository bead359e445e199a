package docs_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

var update = flag.Bool("update", false, "rewrite reference.md")

func TestReference(t *testing.T) {
	want := reference(t)
	if *update {
		require.NoError(t, os.WriteFile("reference.md", []byte(want), 0o644))
	}
	assert.Equal(t, want, readPage(t, "reference.md"), "the page has drifted from the code; run: go test ./docs -run TestReference -update")
}

func reference(t *testing.T) string {
	p := &page{t: t}
	p.say("# Reference")
	p.say("<!-- Generated from the Go types by: go test ./docs -run TestReference -update -->")
	p.say("Every key, value and function. [Recipes](recipes.md) explains how they work together.")
	p.say("[Recipe](#recipe) · [Steps](#steps) · [Scope](#scope) · [Finding](#finding) · [Functions](#functions) · " +
		"[Result](#result) · [Test file](#test-file) · [Config](#config) · [Ignore file](#ignore-file)")

	keysOf[schema.Recipe](p, "## Recipe")
	keysOf[schema.SubjectRules](p, "### subject")
	keysOf[schema.Field](p, "### Each of inputs or fields")
	keysOf[schema.Role](p, "### Each of roles")
	keysOf[schema.Rule](p, "### Each rule of gate")
	keysOf[schema.Section](p, "### Each section of report")
	keysOf[schema.Limits](p, "### limits")

	keysOf[schema.Step](p, "## Steps")
	p.say("One more key names the step's kind, and holds that kind's keys. Its result is `steps.ID`, which also has `ran`.")
	for _, kind := range steps.All() {
		p.say("### " + kind.Name)
		p.say(kind.Doc)
		p.keys(reflect.TypeOf(kind.New()))
		p.members("Result", kind.New().Result().Members)
	}

	p.say("## Scope")
	p.say("What expressions and templates see.")
	p.members("Name", scope(t))
	p.say("## Finding")
	p.members("Field", schema.TypeOf[schema.Finding]().Members)

	p.say("## Functions")
	p.functions("### In both languages", true, true)
	p.say("A template calls these without parentheses or commas: `{{ data \"log\" .steps.vet.stderr }}`.")
	p.functions("### In expressions", true, false)
	p.functions("### In templates", false, true)

	p.say("## Result")
	p.say("What `--format json` prints, and what a test sees as `result`.")
	p.members("Field", schema.TypeOf[schema.Result]().Members)

	keysOf[recipetest.File](p, "## Test file")
	keysOf[recipetest.Case](p, "### Each of cases")
	keysOf[recipetest.Skip](p, "### Each of skipped")

	keysOf[schema.Config](p, "## Config")
	keysOf[schema.ProviderConfig](p, "### Each of providers")
	keysOf[schema.Price](p, "### price")

	p.say("## Ignore file")
	p.keys(policy.IgnoreFormat())
	for _, key := range yamlfile.Keys(policy.IgnoreFormat()) {
		if key.Name == "ignores" {
			p.say("### Each of ignores")
			p.keys(key.GoType.Elem())
		}
	}
	return strings.Join(p.blocks, "\n\n") + "\n"
}

// scope lists the variables of a recipe with one role, each object by its members.
func scope(t *testing.T) []schema.Member {
	plan, err := runner.Check(&schema.Recipe{Roles: []schema.Role{{Name: schema.Name{Value: "name"}}}}, nil)
	require.NoError(t, err)
	var members []schema.Member
	for _, variable := range plan.Scope().Members {
		switch variable.Name {
		case "roles":
			variable.Name, variable.Type = "roles.NAME", variable.Type.Members[0].Type
		case "outputs":
			variable.Doc = "Each output, as outputs.NAME; only for later outputs, the gate and the report."
		}
		if len(variable.Type.Members) == 0 {
			members = append(members, variable)
		}
		for _, member := range variable.Type.Members {
			member.Name = variable.Name + "." + member.Name
			members = append(members, member)
		}
	}
	return members
}

// page is Markdown that is being written.
type page struct {
	t      *testing.T
	blocks []string
}

func (p *page) say(text string) { p.blocks = append(p.blocks, text) }

// table takes rows whose last cell is a description, which none may lack.
func (p *page) table(head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(head, " | ") + " |", strings.Repeat("|---", len(head)) + "|"}
	for _, row := range rows {
		doc := row[len(row)-1]
		assert.NotEmpty(p.t, doc, "%s has no description", row[0])
		row[len(row)-1] = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "$", `\$`).Replace(doc)
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	p.say(strings.Join(lines, "\n"))
}

func keysOf[T any](p *page, heading string) {
	p.say(heading)
	p.keys(reflect.TypeFor[T]())
}

func (p *page) keys(t reflect.Type) {
	var rows [][]string
	for _, key := range yamlfile.Keys(t) {
		absent := code(key.Default)
		if key.Required {
			absent = "required"
		}
		rows = append(rows, []string{code(key.Name), holds(key), absent, key.Doc})
	}
	p.table([]string{"Key", "Holds", "Default", "Meaning"}, rows)
}

func holds(key yamlfile.Key) string {
	switch {
	case key.Enum != nil && strings.HasPrefix(key.Type, "list"):
		return "list of " + choices(key.Enum)
	case key.Enum != nil:
		return choices(key.Enum)
	case key.Min != nil && key.Max != nil && *key.Min == *key.Max:
		return code(fmt.Sprint(*key.Min))
	case key.Min != nil && key.Max != nil:
		return fmt.Sprintf("%s, %v to %v", key.Type, *key.Min, *key.Max)
	case key.Min != nil:
		return fmt.Sprintf("%s, from %v", key.Type, *key.Min)
	}
	return key.Type
}

func (p *page) members(what string, members []schema.Member) {
	var rows [][]string
	for _, member := range members {
		rows = append(rows, []string{code(member.Name), typeName(member.Type), member.Doc})
	}
	p.table([]string{what, "Type", "Meaning"}, rows)
}

func typeName(t schema.Type) string {
	switch {
	case t.Enum != nil:
		return choices(t.Enum)
	case t.Elem != nil:
		return "list of " + typeName(*t.Elem)
	case slices.ContainsFunc(t.Members, func(m schema.Member) bool { return m.Name == "thread" }):
		return "[finding](#finding)"
	case len(t.Members) > 0:
		var names []string
		for _, member := range t.Members {
			names = append(names, member.Name)
		}
		return code("{" + strings.Join(names, ", ") + "}")
	}
	return string(t.Kind)
}

func (p *page) functions(heading string, inExpr, inTemplate bool) {
	var rows [][]string
	for _, f := range lang.Functions() {
		if f.InExpr == inExpr && f.InTemplate == inTemplate {
			rows = append(rows, []string{code(f.Signature), f.Doc})
		}
	}
	p.say(heading)
	p.table([]string{"Function", "Gives"}, rows)
}

func choices(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = code(word); word == "" {
			quoted[i] = "empty"
		}
	}
	return strings.Join(quoted, ", ")
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
