package runner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/base/marker"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// Frame is a step's whole world. Every effect goes through it, and it limits, journals and
// reports each one. It is not safe for concurrent use: Call does the fanning out.
type Frame struct {
	run  *run
	step *planned
	// address names this run of this step, through every pass of the loops around it.
	address string
	// loop is the address of the innermost loop around it, which all of that loop's passes share.
	loop   string
	locals map[string]any
	state  *stepState
	// in is nil unless the step is one of a used recipe.
	in *invocation
}

// stepState is shared by all the frames of one run of a step.
type stepState struct {
	effects int
	lost    bool
	// named says that the step's result comes from its recipe's scope, and so has that recipe's names already.
	named bool
	// failed holds the step's calls that got no answer.
	failed []*job
	// took holds the records that the step carries on, and knew those that it only heard the findings of.
	took, knew []*stepRecord
	view       *ledger.View
	// subject is the step's own, if it has replaced the run's.
	subject *schema.Subject
	// lackedReviewer says that no provider suited the roles that the step wanted.
	lackedReviewer bool
	// unasked holds the roles that the step named, if none of them is seated.
	unasked []string
	// readUnanswered says that a text, a list or a number of the step needed an answer that nobody gave, and lastCondUnanswered that its latest condition did.
	readUnanswered, lastCondUnanswered bool
	// askedNobody says that none of its roles is seated, and hadRoleOn that their own "if" does not explain that.
	askedNobody, hadRoleOn bool
	// narrowed holds the roles whose areas leave out some of a subject of the step.
	narrowed []string
}

func (r *run) frame() *Frame { return &Frame{run: r, step: &planned{}, state: &stepState{}} }

func (f *Frame) child(step schema.Step) *Frame {
	child := *f
	child.address = strings.TrimPrefix(f.address+"/"+step.ID.Value, "/")
	child.step = f.run.byID[f.in.stepID(step.ID.Value)]
	child.state = &stepState{view: f.run.ledger.View(child.Step(), child.address)}
	if f.in != nil {
		child.state.subject = f.in.own
	}
	return &child
}

// Pass returns the Frame for one pass of the step's loop, counted from 1.
func (f *Frame) Pass(pass, most int) *Frame {
	inner := f.With("loop", loopScope{Pass: pass, Max: most, First: pass == 1, Last: pass == most})
	inner.loop, inner.address = f.address, fmt.Sprintf("%s.%d", f.address, pass)
	return inner
}

// With returns a Frame that sees one more variable, which Checker.With must have declared.
func (f *Frame) With(name string, value any) *Frame {
	with := *f
	with.locals = map[string]any{}
	maps.Copy(with.locals, f.locals)
	with.locals[name] = lang.Value(value)
	return &with
}

// Step returns the step's id. In a used recipe, that of the use step and a dot come first.
func (f *Frame) Step() string { return f.step.ID.Value }

func (f *Frame) env() lang.Env {
	vars := maps.Clone(f.run.vars)
	maps.Copy(vars, f.vars())
	maps.Copy(vars, f.locals)
	return lang.Env{Vars: vars}
}

var errUnchecked = errors.New("the step's kind did not hand this to the Checker")

func (f *Frame) eval(source schema.Expr) (any, error) {
	compiled := f.run.exprs[source]
	if compiled == nil {
		return nil, fmt.Errorf("%s: %w", source.Pos, errUnchecked)
	}
	value, err := compiled.Eval(f.env())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Pos, err)
	}
	return value, nil
}

// evalInput evaluates something that the step works from, and notes whether it needs an answer that nobody gave.
func (f *Frame) evalInput(source schema.Expr) (any, error) {
	f.state.readUnanswered = f.state.readUnanswered || f.needsAnswer(source, f.lacksValue)
	return f.eval(source)
}

// Bool evaluates a condition. An absent one is false.
func (f *Frame) Bool(cond schema.Cond) (bool, error) {
	if cond.Source == "" {
		return false, nil
	}
	value, err := f.eval(schema.Expr(cond))
	f.noteCond(cond, value == true)
	return value == true, err
}

// holds evaluates an "if". An absent one is true.
func (f *Frame) holds(cond schema.Cond) (bool, error) {
	if cond.Source == "" {
		return true, nil
	}
	return f.Bool(cond)
}

// Int evaluates a number. One outside the range given to Checker.Int is an error, and an absent one is 0.
func (f *Frame) Int(n schema.Int) (int, error) {
	if n.Source == "" {
		return 0, nil
	}
	value, err := f.evalInput(schema.Expr(n))
	number, _ := value.(int)
	if bounds := f.step.ranges[n]; err == nil && (number < bounds[0] || number > bounds[1]) {
		err = fmt.Errorf("%s: %s is %d, and must be from %d to %d", n.Pos, n.Source, number, bounds[0], bounds[1])
	}
	return number, err
}

// Render fills in a template. An absent one is empty.
func (f *Frame) Render(text schema.Text) (string, error) {
	if text.Source == "" {
		return "", nil
	}
	compiled := f.run.templates[text]
	if compiled == nil {
		return "", fmt.Errorf("%s: %w", text.Pos, errUnchecked)
	}
	f.noteText(compiled.Uses())
	rendered, err := compiled.Render(f.env())
	if err != nil {
		return "", fmt.Errorf("%s: %w", text.Pos, err)
	}
	return f.run.screen.Text(rendered), nil
}

// Matches evaluates a predicate on one finding. An absent one is an error.
func (f *Frame) Matches(cond schema.Cond, finding schema.Finding) (bool, error) {
	compiled := f.run.predicates[cond]
	if compiled == nil {
		return false, fmt.Errorf("%s: %w", cond.Pos, errUnchecked)
	}
	matches, err := compiled.Match(f.env(), f.in.value(finding))
	if err != nil {
		return false, fmt.Errorf("%s: %w", cond.Pos, err)
	}
	return matches, nil
}

// Roles returns the seated roles that names of roles and groups stand for, each once.
func (f *Frame) Roles(names schema.Names) []string {
	var roles []string
	for _, role := range f.members(names) {
		if _, seated := f.run.seats[role]; seated && !f.leavesOut(role) {
			roles = append(roles, role)
		}
	}
	if len(roles) == 0 {
		f.noteNobodyAsked(names)
	}
	return roles
}

// leavesOut reports whether the "if" of a used recipe's role keeps it out of this step, even if it has a seat.
func (f *Frame) leavesOut(role string) bool {
	return f.in != nil && f.in.absent[role] || f.run.isAbsent(role)
}

// members returns the roles that a step's names stand for, seated or not, once each and as the run knows them.
func (f *Frame) members(names schema.Names) (roles []string) {
	for _, name := range names {
		roles = appendNew(roles, f.run.members(f.in.roleName(name.Value)))
	}
	return roles
}

// Subject returns the run's subject or, after a previous review, what has changed in it.
// A used recipe may have been given another. The step must not change it.
func (f *Frame) Subject() *schema.Subject {
	if f.in != nil && f.in.own != nil {
		return f.in.own
	}
	return f.run.forReviewers()
}

// SubjectOf makes a subject of a text, under the recipe's rules, for this step to review in
// place of the run's. A diff is still a diff.
func (f *Frame) SubjectOf(text string) *schema.Subject {
	if text == f.run.subjectText {
		f.state.subject = nil
		return f.run.forReviewers()
	}
	f.state.subject = f.run.subjectFrom(text)
	f.run.shown.subjects = append(f.run.shown.subjects, f.state.subject)
	return f.state.subject
}

func (r *run) subjectFrom(text string) *schema.Subject {
	s := subject.FromOutput(text, r.recipe.Subject)
	if len(r.recipe.Subject.Exclude) > 0 && patch.Resembles(s.Text) {
		r.warnOnce("a step's subject has lines like a diff's that are not read as a whole patch, so subject.exclude may not keep them from being sent")
	}
	if r.isPartOfChange(s) { // its findings are about the same two versions
		s.Base, s.Head = r.Subject.Base, r.Subject.Head
	}
	if r.shown.sources == nil {
		r.shown.sources = map[*schema.Subject]string{}
	}
	r.shown.sources[&s] = strings.TrimSpace(text)
	return &s
}

// isPartOfChange reports whether a subject is a diff that holds only files of the run's, as they are there.
func (r *run) isPartOfChange(s schema.Subject) bool {
	whole := textsByPath(r.Subject)
	return s.Kind == schema.SubjectDiff && len(s.Files) > 0 && r.written == "" &&
		!slices.ContainsFunc(s.Files, func(file schema.File) bool { return !slices.Contains(whole[file.Path], file.Text) })
}

type partsKey struct {
	subject *schema.Subject
	size    int
}

// Split cuts a subject into parts of at most size bytes, once in a run. The step must change neither.
func (f *Frame) Split(s *schema.Subject, size int) []subject.Part {
	key := partsKey{s, size}
	if _, done := f.run.parts[key]; !done {
		f.run.parts[key] = subject.Split(*s, size)
	}
	return f.run.parts[key]
}

// Warn adds a warning to the result.
func (f *Frame) Warn(format string, args ...any) {
	warning := f.run.screen.Text(fmt.Sprintf(format, args...))
	if !slices.Contains(f.run.result.Warnings, warning) {
		f.run.result.Warnings = append(f.run.result.Warnings, warning)
		f.run.emit(schema.Event{Kind: schema.Warned, Text: warning})
	}
}

// Say shows the user a text, among the progress.
func (f *Frame) Say(text string) {
	f.run.emit(schema.Event{Kind: schema.Said, Step: f.Step(), Text: f.run.screen.Text(text)})
}

// Draft records a document as it stands after a role's pass. Pass 0 is the document as given.
func (f *Frame) Draft(pass int, role, text string) {
	draft := schema.Draft{Step: f.Step(), Pass: pass, Role: role, Text: text, Markers: marker.Count(text), Words: len(strings.Fields(text))}
	f.run.result.Drafts = append(f.run.result.Drafts, draft)
	f.run.emit(schema.Event{Kind: schema.Drafted, Step: f.Step(), Draft: draft})
}
