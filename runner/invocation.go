package runner

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// invocation is one run of a used recipe. The run knows its steps as ID.NAME and its roles as ID_NAME,
// while its own expressions see them by the names in its file. A nil one stands for the run's own recipe.
type invocation struct {
	*usedRecipe
	// step is the id that the run knows the use step by, and parent is where that step is.
	step   string
	parent *invocation
	// vars holds the variables that differ from the run's.
	vars map[string]any
	// own is the subject that it reviews in place of the run's, if any.
	own *schema.Subject
	// absent holds the roles whose "if" is false this time, although they have seats.
	absent map[string]bool
	// It raised the findings with ids after afterID, up to lastID.
	afterID, lastID int
	// past is run.past as the invocation left it, and nil until then.
	past map[string]bool
	// open holds the inputs, and "" for the subject, that have only stand-ins since earlier steps have yet to run.
	open map[string]bool
	// unset holds those that could not be worked out.
	unset map[string]bool
	// unrun says that only its gate is decided, and fromMemory is then what Frame.restsOnMemory reports.
	unrun, fromMemory bool
}

// stepID returns the id that the run knows one of the recipe's steps by.
func (in *invocation) stepID(name string) string {
	if in == nil {
		return name
	}
	return in.step + "." + name
}

// roleName returns the name that the run knows one of the recipe's roles or groups by.
func (in *invocation) roleName(name string) string {
	return strings.ReplaceAll(in.stepID(""), ".", "_") + name
}

func (in *invocation) raised(id string) bool { return ledger.Between(id, in.afterID, in.lastID) }

// value is lang.Value, with roles and linters named as the recipe names them.
func (in *invocation) value(v any) any {
	value := lang.Value(v)
	if in != nil {
		value = renameRoles(value, in.roleName(""), false)
		renameTools(value, in.stepID(""))
	}
	return value
}

// renameRoles takes a prefix off the names of roles in a step's result or in findings. It changes them in place.
func renameRoles(value any, prefix string, isRole bool) any {
	switch v := value.(type) {
	case string:
		if isRole {
			return strings.TrimPrefix(v, prefix)
		}
	case []any:
		for i, item := range v {
			v[i] = renameRoles(item, prefix, isRole)
		}
	case map[string]any:
		for _, key := range []string{"role", "raised_by", "replies", "findings", "thread", "duplicates"} {
			if member, has := v[key]; has {
				v[key] = renameRoles(member, prefix, key == "role" || key == "raised_by")
			}
		}
	}
	return value
}

// renameTools takes a prefix off the tool of a finding, or of each in a list. It changes them in place.
func renameTools(value any, prefix string) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			renameTools(item, prefix)
		}
	case map[string]any:
		if tool, isText := v["tool"].(string); isText && v["fingerprint"] != nil {
			v["tool"] = strings.TrimPrefix(tool, prefix)
			renameTools(v["duplicates"], prefix)
		}
	}
}

// vars returns the variables that the frame's recipe has for itself.
func (f *Frame) vars() map[string]any {
	if f.in == nil {
		return f.run.vars
	}
	return f.in.vars
}

// recipe returns the recipe that the frame's step is written in.
func (f *Frame) recipe() *schema.Recipe { return f.plan().recipe }

func (f *Frame) plan() *Plan {
	if f.in == nil {
		return f.run.Plan
	}
	return f.in.plan
}

// name returns the step's id as its own recipe has it.
func (f *Frame) name() string { return strings.TrimPrefix(f.Step(), f.in.stepID("")) }

func (r *run) frameIn(in *invocation) *Frame {
	f := r.frame()
	f.in = in
	return f
}

// frameOf returns the frame that sees what the recipe of a use step saw last or, if it has not run, can be foreseen to see.
func (r *run) frameOf(step string) *Frame {
	if step == "" {
		return r.frame()
	}
	if in := r.latestOf(step); in != nil {
		return r.frameIn(in)
	}
	outer := r.frameOf(step[:max(strings.LastIndex(step, "."), 0)])
	outer.step = r.byID[step]
	in, _ := outer.invoke(true) // the step reports the error
	return r.frameIn(in)
}

// latestOf returns the last invocation of a use step, or nil.
func (r *run) latestOf(step string) *invocation {
	for _, in := range slices.Backward(r.invocations) {
		if in.step == step {
			return in
		}
	}
	return nil
}

// checkUsedInputs refuses the inputs that are known to be wrong before the first step, unless an "if" may leave their step out.
func (f *Frame) checkUsedInputs() error {
	for _, use := range f.uses() {
		if due, _, _ := use.isDue(f.isUnforeseen); !due { // the step reports an error
			continue
		}
		in, err := use.invoke(true)
		if err != nil {
			return &stepError{use.Step(), err}
		}
		if err := f.run.frameIn(in).checkUsedInputs(); err != nil {
			return err
		}
	}
	return nil
}

// wants reports whether a role's area is touched, and its "if" holds or, for a role of a used recipe, may yet come to.
func (r *run) wants(role schema.Role) (bool, error) {
	if !r.touches(role.Name.Value) {
		return false, nil
	}
	return r.isOn(role)
}

// isOn reports whether a role's "if" holds, or may yet.
func (r *run) isOn(role schema.Role) (bool, error) {
	f := r.frameOf(role.Step)
	if f.in != nil && f.undecided(schema.Expr(role.If)) {
		return true, nil
	}
	on, err := f.holds(role.If)
	if f.in != nil {
		return on, nil // its use step reports the error, if that is to run
	}
	return on, err
}

// persona fills in a role's persona, from the scope of the recipe that has the role.
func (f *Frame) persona(role schema.Role) (string, error) {
	if role.Step != "" {
		f = f.run.frameOf(role.Step)
	}
	return f.within(f.run.areas[role.Name.Value]).Render(role.Persona)
}

// enter starts the step's recipe afresh, and returns the frame for its steps.
func (f *Frame) enter(foresee bool) (*Frame, error) {
	in, err := f.invoke(foresee)
	for _, s := range f.run.steps[f.step.index : f.step.last+1] {
		delete(f.run.latest, s.ID.Value)
		delete(f.run.endings, s.ID.Value)
	}
	inner := *f
	inner.in, inner.locals = in, nil
	return &inner, err
}

// invoke works out what the step's recipe sees when it starts. foresee says that earlier steps have not run.
func (f *Frame) invoke(foresee bool) (*invocation, error) {
	r, used := f.run, f.step.used
	in := &invocation{
		usedRecipe: used, step: f.Step(), parent: f.in, vars: map[string]any{}, absent: map[string]bool{}, open: map[string]bool{},
		unset: map[string]bool{}, afterID: r.ledger.Count(), lastID: math.MaxInt,
	}
	for _, name := range []string{"inputs", "roles", "steps", "findings", "dropped"} {
		t, _ := used.plan.scope.Member(name)
		in.vars[name] = lang.Zero(t)
	}
	isOpen := func(uses []lang.Use) bool { return foresee && slices.ContainsFunc(uses, f.isUnforeseen) }
	var errs []error
	for _, input := range used.plan.recipe.Inputs {
		name := input.Name.Value
		value, err := field.Default(input)
		if given, isGiven := used.inputs[name]; isGiven {
			value, err = f.input(input, given)
			in.open[name] = isOpen(r.readsOf(input, given))
		}
		if err == nil {
			setMember(in.vars, "inputs", name, value)
		} else if !in.open[name] { // a stand-in may be wrong where the real value is not
			errs = append(errs, err)
		}
		in.unset[name] = err != nil
	}
	in.open[""] = isOpen(r.readsOfTexts(used.subject))
	errs = append(errs, f.giveSubject(in, foresee))

	inner := r.frameIn(in)
	for _, role := range used.plan.recipe.Roles {
		name, wanted := in.roleName(role.Name.Value), true
		if role.Step == "" && !inner.undecided(schema.Expr(role.If)) {
			var err error
			wanted, err = inner.holds(role.If)
			errs = append(errs, err)
		}
		if _, seated := r.seats[name]; seated && wanted {
			setMember(in.vars, "roles", role.Name.Value, r.seatValue(name))
		}
		in.absent[name] = !wanted
	}
	return in, cmp.Or(errs...)
}

// isUnforeseen is isUnknown for the time before roles are seated.
func (f *Frame) isUnforeseen(use lang.Use) bool {
	root, _ := rootOf(use)
	return root == "roles" || f.isUnknown(use)
}

// input evaluates what a used recipe's input is given.
func (f *Frame) input(input schema.Field, given schema.Given) (value any, err error) {
	switch {
	case given.Items != nil:
		items := make([]any, len(given.Items))
		for i, item := range given.Items {
			if items[i], err = f.Render(item); err != nil {
				break
			}
		}
		value = items
	case input.Type == schema.KindString || given.Text.Source == "":
		value, err = f.Render(given.Text)
	default:
		value, err = f.eval(schema.Expr(given.Text))
	}
	if err != nil {
		return nil, err
	}
	if value, err = field.Read(input, value); err != nil {
		return nil, fmt.Errorf("input %s %w", input.Name.Value, err)
	}
	return value, nil
}

// giveSubject gives an invocation the step's own subject, or else the one that the step sees.
func (f *Frame) giveSubject(in *invocation, foresee bool) error {
	r := f.run
	in.vars["subject"] = f.vars()["subject"]
	if f.in != nil {
		in.own = f.in.own
	}
	if in.subject.Source == "" {
		in.open[""] = foresee && f.isUnknown(lang.Use{Path: []string{"subject"}})
		return nil
	}
	text, err := f.Render(in.subject)
	switch blank := strings.TrimSpace(text) == ""; {
	case foresee && blank:
		text, in.open[""], in.unset[""] = "unknown", true, true // it counts as one part
	case err != nil || blank:
		return cmp.Or(err, errors.New("its subject is empty, so there is nothing to review"))
	case text == r.subjectText:
		in.own, in.vars["subject"] = nil, r.vars["subject"]
		return nil
	}
	in.own = r.subjectFrom(text)
	in.vars["subject"] = r.subjectValue(*in.own, text)
	if !foresee {
		r.shown.subjects = append(r.shown.subjects, in.own)
	}
	return nil
}

// isOpen reports whether some of a used recipe's inputs, subject or roles is only a stand-in so far.
func (f *Frame) isOpen(root, member string) bool {
	recipe := f.in.plan.recipe
	switch root {
	case "subject":
		return f.in.open[""]
	case "inputs":
		return slices.ContainsFunc(recipe.Inputs, func(input schema.Field) bool {
			return (member == "" || member == input.Name.Value) && f.in.open[input.Name.Value]
		})
	}
	return slices.ContainsFunc(recipe.Roles, func(role schema.Role) bool {
		inDoubt := f.run.unknown != nil && f.run.unknown(root, f.in.roleName(role.Name.Value))
		return (member == "" || member == role.Name.Value) && (inDoubt || role.Step == "" && f.undecided(schema.Expr(role.If)))
	})
}
