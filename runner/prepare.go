package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/host"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

// prepare does all that can go wrong before anything is sent.
func (p *Plan) prepare(ctx context.Context, o Options) (*run, error) {
	inputs, err := p.readInputs(o.Inputs)
	if err := errors.Join(err, p.checkOptions(o)); err != nil {
		return nil, err
	}
	r, err := p.newRun(ctx, o, inputs)
	if err != nil || r.nothingToReview() {
		return r, err
	}
	r.result.Warnings = append(r.result.Warnings, r.gateWarnings()...)
	if err := r.takeBrief(); err != nil {
		return nil, err
	}
	if err := r.seat(); err != nil {
		return nil, err
	}
	return r, r.checkPrices()
}

// newRun returns a run that has its subject and its scope.
func (p *Plan) newRun(ctx context.Context, o Options, inputs map[string]any) (_ *run, err error) {
	if o.Log == nil {
		o.Log = hclog.NewNullLogger()
	}
	o.Answers = maps.Clone(o.Answers)
	r := &run{
		Plan: p, Options: o, host: host.FromContext(ctx),
		seats: map[string]seating.Seat{}, latest: map[string]*entry{}, runs: map[string]int{},
		asked: map[[2]string]int{}, reviewed: map[string]bool{}, content: &content{},
	}
	if r.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	r.result.Warnings = slices.Clone(r.host.Warnings)
	r.identify()
	if err := r.takeSubject(); err != nil {
		return nil, err
	}
	r.screen.Value(&inputs)
	r.startScope(inputs)
	return r, nil
}

func (r *run) identify() {
	started := r.host.Started
	if started.IsZero() {
		started = time.Now()
	}
	r.result.Version, r.result.Recipe, r.result.Scripted = schema.ResultVersion, r.recipe.Name.Value, r.host.Script != nil
	r.result.ID = cmp.Or(r.host.ID, started.UTC().Format("20060102-150405.000000"))
	r.result.Started = started.Format(time.RFC3339)
}

func (r *run) takeSubject() error {
	if r.Subject.Kind == "" && len(r.Subject.Files)+len(r.Subject.Skipped) > 0 {
		r.Subject.Kind = schema.SubjectFiles
	}
	if r.Subject.Kind == "" {
		title := r.Subject.Title
		var err error
		if r.Subject, err = subject.FromText(r.Subject.Text, r.recipe.Subject); err != nil {
			return err
		}
		r.Subject.Title = cmp.Or(title, r.Subject.Title)
	}
	r.screen = r.host.Screen
	if r.screen == nil && !r.AllowSecrets {
		r.screen = secret.New(host.Keys(r.Providers))
		r.Subject.Files, r.Subject.Skipped = slices.Clone(r.Subject.Files), slices.Clone(r.Subject.Skipped)
		r.screen.Value(&r.Subject)
	}
	s := r.Subject
	added, removed := subject.Counts(s)
	r.result.Subject = schema.SubjectInfo{Kind: s.Kind, Title: s.Title, Added: added, Removed: removed, Base: s.Base, Head: s.Head}
	r.subjectText = subject.Text(s)
	return nil
}

func (r *run) nothingToReview() bool {
	return r.Subject.Kind != schema.SubjectText && len(r.Subject.Files) == 0
}

func (r *run) startScope(inputs map[string]any) {
	info := r.result.Subject
	r.vars, _ = lang.Zero(r.scope).(map[string]any)
	r.vars["inputs"] = inputs
	r.vars["run"] = lang.Value(runScope{ID: r.result.ID})
	r.vars["subject"] = lang.Value(subjectScope{
		Kind: info.Kind, Title: info.Title, Text: r.subjectText, Files: subject.Paths(r.Subject), Added: info.Added, Removed: info.Removed,
	})
}

func (r *run) takeBrief() error {
	if r.host.Brief != nil {
		r.brief = *r.host.Brief
	} else if err := r.loadBrief(); err != nil {
		return err
	}
	var parts []string
	for _, document := range r.brief.Documents {
		parts = append(parts, prompt.Fence("background: "+document.Name, r.screen.Text(document.Text)))
	}
	if decided := r.brief.Decided(); decided != "" {
		parts = append(parts, "The team has weighed these points and decided to live with them. Raise one again only if it has become worse.",
			prompt.Fence("already decided", r.screen.Text(decided)))
	}
	r.context = prompt.Join(parts...)
	r.result.Warnings = append(r.result.Warnings, r.brief.Warnings...)
	return nil
}

func (r *run) loadBrief() (err error) {
	var files fs.FS
	files = r.host.Sandbox
	if files == nil {
		root, err := os.OpenRoot(r.Dir)
		if err != nil {
			return err
		}
		defer root.Close()
		files = root.FS()
	}
	r.brief, err = policy.LoadBrief(files, r.recipe.Context, subject.Paths(r.Subject), r.subjectText, cmp.Or(r.host.Started, time.Now()))
	return err
}

func (r *run) seat() error {
	request := seating.Request{Writers: r.writers, Specs: r.Providers, Pins: r.Roles, Only: r.Only, Earlier: r.host.Seats}
	top := r.frame()
	for _, role := range r.recipe.Roles {
		wanted, err := top.holds(role.If)
		if err != nil {
			return err
		}
		if wanted && r.cast[role.Name.Value] {
			request.Roles = append(request.Roles, role)
		}
	}
	seats, err := r.assign(request)
	if err != nil {
		return err
	}
	r.sit(seats)
	return nil
}

func (r *run) sit(seats []seating.Seat) {
	for _, seat := range seats {
		seat.Title = r.screen.Text(seat.Title)
		r.seats[seat.Role] = seat
		r.result.Seats = append(r.result.Seats, seat.Seat)
		r.set("roles", seat.Role, lang.Value(roleScope{Seated: true, Provider: seat.Provider, Model: seat.Model, Family: seat.Family}))
	}
}

func (r *run) assign(request seating.Request) ([]seating.Seat, error) {
	if r.host.Script != nil {
		return seating.Scripted(request.Roles, r.host.Script.Mentions, r.host.MaxPrompt), nil
	}
	seats, err := seating.Assign(request)
	r.result.Warnings = append(r.result.Warnings, seating.Warnings(request, seats)...)
	return seats, err
}

// checkPrices refuses a cost limit that could not be kept.
func (r *run) checkPrices() error {
	if r.costLimit() == 0 || r.host.Script != nil {
		return nil
	}
	for _, s := range r.result.Seats {
		if seat := r.seats[s.Role]; !seat.Spec.ReportsCost && seat.Price() == nil {
			return fmt.Errorf("a cost limit needs a price for every seat, and %s (role %s) has none; "+
				"set providers.%[1]s.price in the config, as {input: DOLLARS, output: DOLLARS} per million tokens", s.Provider, s.Role)
		}
	}
	return nil
}
