package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

// Prepared is a run that is ready to start. It can be previewed and run any number of times.
type Prepared struct {
	setup setup
	runs  atomic.Int64
}

// setup is what is decided before a run starts. Each run works on its own copy.
type setup struct {
	*Plan
	Options
	screen *secret.Screen
	brief  policy.Brief
	// briefErrors holds, by role, why its own context cannot be read. That matters only if it is seated.
	briefErrors map[string]error
	// contexts holds, by role, the part of its prompts that comes from the brief.
	contexts    map[string]string
	subjectText string
	inputs      map[string]any
	seated      []seating.Seat
	// revision is what roles with tools read: a commit, git.Index or git.Working.
	revision string
	// recalled is nil unless the run builds on a previous review.
	recalled *memory.Recall
	shape    shape
	// notes are the warnings that come from preparing.
	notes []string
}

// Prepare does all that can go wrong before anything is sent: it checks the options, hides secrets,
// reads the context and gives each role a provider. It calls no model and writes nothing.
func (p *Plan) Prepare(ctx context.Context, o Options) (*Prepared, error) {
	s, err := p.newSetup(o)
	if err != nil {
		return nil, err
	}
	briefErr := s.loadBrief()
	s.screen = s.newScreen()
	disguised := s.hideSecrets() // before any error, which may quote an input
	s.inputs, err = p.readInputs(s.Inputs)
	if err := cmp.Or(errors.Join(err, p.checkOptions(s.Options)), briefErr, disguised); err != nil {
		return nil, err
	}
	s.screen.Value(&s.inputs)
	readRules, known := s.rulesReader(ctx), s.screen.Learned()
	s.digestHouseRules(readRules)
	if err := s.recallPrevious(ctx); err != nil {
		return nil, err
	}
	if !s.noReviewers() || len(s.toRecheck()) > 0 || s.unchanged() && s.opensWithRoles() || s.retestsWithRoles() {
		r := s.newRun(Session{}, sandbox{}) // only to evaluate conditions
		r.notes = slices.Concat(r.gateWarnings(), s.brief.Warnings)
		if err := cmp.Or(r.frame().checkUsedInputs(), r.checkTestPolicies(), r.seatRoles()); err != nil {
			return nil, err
		}
		s.seated, s.notes = r.seated, r.notes
		s.chooseReading(ctx)
		s.readIntent(ctx, readRules)
	}
	if s.screen.Learned() > known { // what was read since may give away a value too
		if err := s.hideSecrets(); err != nil {
			return nil, err
		}
	}
	s.wordContexts()
	return &Prepared{setup: *s}, nil
}

// Options returns what to store in order to resume the run: its options, with secrets hidden and Earlier set.
func (p *Prepared) Options() Options {
	o := p.setup.Options
	o.Earlier = &Earlier{Brief: p.setup.brief, Recall: p.setup.recalled}
	o.Earlier.Brief.Secrets = p.setup.secretsFound()
	for _, seat := range p.setup.seated {
		o.Earlier.Seats = append(o.Earlier.Seats, seat.Seat)
	}
	return o
}

// HideSecrets replaces the secrets in every string that a pointer leads to, as the run does in its prompts.
func (p *Prepared) HideSecrets(pointer any) { p.setup.screen.Value(pointer) }

// newSetup fills in the defaults.
func (p *Plan) newSetup(o Options) (_ *setup, err error) {
	if o.Log == nil {
		o.Log = hclog.NewNullLogger()
	}
	if o.Started.IsZero() {
		o.Started = time.Now()
	}
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	if o.Subject, err = p.completeSubject(o.Subject); err != nil {
		return nil, err
	}
	o.Inputs, o.Answers = cloneLists(o.Inputs), cloneLists(o.Answers)
	return &setup{Plan: p, Options: o}, nil
}

// completeSubject returns a copy of a subject that has a Kind.
func (p *Plan) completeSubject(s schema.Subject) (schema.Subject, error) {
	s.PR.Labels = slices.Clone(s.PR.Labels)
	if s.Kind == "" && len(s.Files)+len(s.Skipped) == 0 {
		parsed, err := subject.FromText(s.Text, p.recipe.Subject)
		parsed.Title, parsed.Description, parsed.PR = cmp.Or(s.Title, parsed.Title), s.Description, s.PR
		if parsed.Kind == schema.SubjectDiff {
			parsed.Base, parsed.Head = s.Base, s.Head
		}
		return parsed, err
	}
	s.Kind, s.Files, s.Skipped = cmp.Or(s.Kind, schema.SubjectFiles), slices.Clone(s.Files), slices.Clone(s.Skipped)
	return s, nil
}

func cloneLists(lists map[string][]string) map[string][]string {
	lists = maps.Clone(lists)
	for key, items := range lists {
		lists[key] = slices.Clone(items)
	}
	return lists
}

func (s *setup) nothingToReview() bool {
	return s.Subject.Kind != schema.SubjectText && len(s.Subject.Files) == 0
}

// seatRoles gives a provider to each role that takes part.
func (r *run) seatRoles() (err error) {
	var roles []schema.Role
	for _, role := range r.recipe.Roles {
		wanted, err := r.wants(role)
		if err != nil {
			return err
		}
		if wanted && r.cast[role.Name.Value] {
			roles = append(roles, role)
		}
	}
	if err := r.checkTextIsRead(); err != nil {
		return err
	}
	if r.seated, err = r.assign(roles); err != nil {
		return err
	}
	for _, seat := range r.everySeat() {
		if err := r.briefErrors[seat.Role]; err != nil {
			return err
		}
		seat.Title = r.screen.Text(seat.Title)
		if err := seat.CheckPrice(); err != nil && r.costLimit() > 0 && r.Script == nil {
			return err
		}
	}
	return nil
}

func (s *setup) assign(roles []schema.Role) ([]seating.Seat, error) {
	if s.Script != nil {
		return seating.Scripted(roles, s.Script.Mentions, s.MaxPrompt), nil
	}
	request := s.seatRequest(roles)
	seats, err := seating.Assign(request)
	s.notes = append(s.notes, seating.Warnings(request, seats)...)
	return seats, err
}

func (s *setup) seatRequest(roles []schema.Role) seating.Request {
	request := seating.Request{Roles: roles, Writers: s.writers, Specs: s.Providers, Pins: s.Roles, Only: s.Only, Fallback: s.Fallback}
	if s.Earlier != nil {
		request.Earlier = s.Earlier.Seats
	}
	return request
}
