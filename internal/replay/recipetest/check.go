package recipetest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/replay/script"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// suite is a test file that is being checked, or has been.
type suite struct {
	recipe *schema.Recipe
	plan   *runner.Plan
	// scope is what assertions see.
	scope schema.Type
	// files holds the test file's text by its name.
	files    map[string]string
	trials   []*trial
	problems schema.Problems
}

// trial is a case that is ready to run, once.
type trial struct {
	Case
	options    runner.Options
	today      time.Time
	script     *script.Script
	assertions []assertion
}

type assertion struct {
	source schema.Cond
	*lang.Expr
}

// Check returns every mistake in a test file that can be found without running it. If the recipe
// is nil or has mistakes of its own, it checks only the file's shape.
func Check(name string, data []byte, recipe *schema.Recipe) schema.Problems {
	s, _ := load(name, data, recipe) // the recipe's mistakes are not this file's
	return s.problems
}

// load always returns a suite. The error holds the recipe's mistakes.
func load(name string, data []byte, recipe *schema.Recipe) (s *suite, err error) {
	s = &suite{recipe: recipe}
	if recipe == nil {
		err = errors.New("there is no recipe to test")
	} else if s.plan, err = runner.Check(recipe, steps.All()); err == nil {
		outputs, _ := s.plan.Scope().Member("outputs")
		s.scope = s.plan.Scope().With("result", schema.TypeOf[schema.Result]().With("outputs", outputs)).With("prompts", promptsType(recipe))
	}
	s.read(name, data)
	s.problems = yamlfile.Annotate(s.problems, s.files)
	return s, err
}

func (s *suite) errorf(pos schema.Pos, format string, args ...any) {
	s.problems = append(s.problems, schema.Problem{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

func (s *suite) read(name string, data []byte) {
	text, err := yamlfile.Text(data)
	if err != nil {
		s.errorf(schema.Pos{File: name}, "%v", err)
		return
	}
	s.files = map[string]string{name: text}
	var root *yamlfile.Node
	root, s.problems = yamlfile.Parse(name, text)
	if root == nil {
		return
	}
	if refusal := yamlfile.Precheck(root, reflect.TypeFor[File]()); refusal != nil {
		s.problems = refusal
		return
	}
	var file File
	s.problems = append(s.problems, yamlfile.Tree{Root: root, Files: s.files}.Decode(&file)...)
	cases := root.Get("cases")
	if !cases.Is(yamlfile.List) {
		return
	}
	if len(cases.Items) == 0 {
		s.errorf(cases.Pos, "a test file needs at least one case")
	}
	nodes := map[schema.Pos]*yamlfile.Node{}
	for _, node := range cases.Items {
		nodes[node.Pos] = node
	}
	for _, c := range file.Cases {
		if node := nodes[c.Pos]; node.Is(yamlfile.Mapping) {
			s.trials = append(s.trials, s.prepare(c, node))
		}
	}
}

func (s *suite) prepare(c Case, node *yamlfile.Node) *trial {
	t := &trial{Case: c, options: runner.Options{Dir: sandboxDir, FailOn: c.FailOn}}
	if c.Name.Value != "" && slices.ContainsFunc(s.trials, func(other *trial) bool { return other.Name.Value == c.Name.Value }) {
		s.errorf(c.Name.Pos, "another case is already named %q", c.Name.Value)
	}
	var err error
	if t.today, err = time.Parse(time.DateOnly, c.Today.Value); err != nil && c.Today.Value != "" {
		s.errorf(c.Today.Pos, "today must be a date such as 2030-01-31, not %q", c.Today.Value)
	}
	s.checkPaths(node.Get("files"))
	s.checkPaths(node.Get("old-files"))
	var problems schema.Problems
	if replies := node.Get("replies"); replies.Is(yamlfile.Mapping) {
		t.script, problems = script.New(replies, s.files)
	} else {
		t.script, _ = script.New(nil, s.files)
	}
	s.problems = append(s.problems, problems...)
	if s.plan == nil {
		return t
	}
	problems, _ = errors.AsType[schema.Problems](t.script.Check(s.recipe, steps.All()))
	s.problems = append(s.problems, problems...)
	s.checkRoles(node.Get("max-prompt"))
	t.options.Subject = s.subjectOf(c, cmp.Or(node.Get("subject"), node).Pos)
	t.options.Inputs = s.inputsOf(c, node.Get("inputs"))
	t.assertions = s.compile(c.Assert)
	return t
}

func (s *suite) checkPaths(files *yamlfile.Node) {
	if files == nil {
		return
	}
	for _, entry := range files.Entries {
		if path := entry.Key.Value; !fs.ValidPath(path) || path == "." {
			s.errorf(entry.Key.Pos, "%q must be a path from the top of the repository, such as docs/plan.md", path)
		}
	}
}

func (s *suite) checkRoles(byRole *yamlfile.Node) {
	if byRole == nil {
		return
	}
	var names []string
	for _, role := range s.recipe.Roles {
		names = append(names, role.Name.Value)
	}
	for _, entry := range byRole.Entries {
		if !slices.Contains(names, entry.Key.Value) {
			s.errorf(entry.Key.Pos, "%s", plaintext.Unknown("role", entry.Key.Value, names))
		}
	}
}

// inputsOf returns a case's inputs as they would be typed.
func (s *suite) inputsOf(c Case, written *yamlfile.Node) map[string][]string {
	typed := map[string][]string{}
	var names []string
	for _, declared := range s.recipe.Inputs {
		name := declared.Name.Value
		names = append(names, name)
		i := slices.IndexFunc(c.Inputs, func(given Input) bool { return given.Name.Value == name })
		if i < 0 {
			if _, err := field.Default(declared); err != nil {
				s.errorf(c.Pos, "input %s %v, under inputs", name, err)
			}
			continue
		}
		given := c.Inputs[i].Value
		if declared.Type != schema.KindInt && declared.Type != schema.KindNumber {
			given = asWritten(given, written.Get(name))
		}
		value, err := field.Read(declared, given)
		if err != nil {
			s.errorf(c.Inputs[i].Name.Pos, "input %s %v", name, err)
		}
		typed[name] = asTyped(value)
	}
	for _, given := range c.Inputs {
		if !slices.Contains(names, given.Name.Value) {
			s.errorf(given.Name.Pos, "%s", plaintext.Unknown("input", given.Name.Value, names))
		}
	}
	return typed
}

// asWritten gives each number in a value its own spelling back, such as 1.20 or 007.
func asWritten(value any, node *yamlfile.Node) any {
	switch v := value.(type) {
	case int, float64:
		return node.Value
	case []any:
		for i := range min(len(v), len(node.Items)) {
			v[i] = asWritten(v[i], node.Items[i])
		}
	}
	return value
}

func asTyped(value any) []string {
	items, isList := value.([]any)
	if !isList {
		return []string{fmt.Sprint(value)}
	}
	typed := []string{""} // keeps an empty list from counting as not given
	for _, item := range items {
		typed = append(typed, fmt.Sprint(item))
	}
	return typed
}

func (s *suite) compile(conds []schema.Cond) []assertion {
	var assertions []assertion
	for _, cond := range conds {
		compiled, mistakes := lang.CompileExpr(cond.Source, s.scope, schema.KindBool)
		for _, m := range mistakes {
			pos := yamlfile.Locate(s.files, schema.Expr(cond), m.Offset)
			length := utf8.RuneCountInString(cond.Source[min(m.Offset, len(cond.Source)):min(m.Offset+m.Length, len(cond.Source))])
			s.problems = append(s.problems, schema.Problem{Pos: pos, Length: length, Message: m.Message})
		}
		assertions = append(assertions, assertion{cond, compiled})
	}
	return assertions
}
