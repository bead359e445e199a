package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/go-hclog"

	"example.com/prr/internal/host"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/seating"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Request is a run to start.
type Request struct {
	Recipe *Recipe
	Config *Config
	Target Target
	Terms
	// Replies, if set, stands in for the models.
	Replies *Replies
	// NoSave writes no run and no cache.
	NoSave bool
	// Written names the files that the command will write. They are no part of what reviewers read.
	Written []string
}

// Terms are the options of a run that are stored with it, and hold when it is resumed.
type Terms struct {
	Choices
	Inputs       map[string][]string `json:"inputs"`
	Answers      map[string][]string `json:"answers"`
	Yes          bool                `json:"yes"`
	FailOn       schema.Severity     `json:"fail_on"`
	MaxCost      float64             `json:"max_cost"`
	Timeout      time.Duration       `json:"timeout"`
	AllowSecrets bool                `json:"allow_secrets"`
	Fresh        bool                `json:"fresh"`
	InPlace      bool                `json:"in_place"`
	// Seats are those of the run's latest sitting.
	Seats []schema.Seat `json:"seats"`
}

// Replies is a file of scripted replies.
type Replies struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Front is how a run reaches the person. Every field is optional.
type Front struct {
	Observe func(host.Event)
	Live    bool
	Log     hclog.Logger
	// Started hears the id of the run once it is stored, and whether it is the repository's first.
	Started func(id string, first bool)
	// Ask and Edit are as in host.Host.
	Ask  func(context.Context, schema.Question) (string, error)
	Edit func(ctx context.Context, text string) (string, error)
	// Confirm is asked before anything is sent, and Trust before a policy is used that needs it.
	Confirm func(*runner.Preview) (bool, error)
	Trust   func(*UntrustedError) (bool, error)
}

// ErrDeclined means that the person said no.
var ErrDeclined = errors.New("nothing was sent")

// Start runs a recipe. With an error, nothing was sent.
func (p *Project) Start(ctx context.Context, request Request, front Front) (*Review, error) {
	config := request.Config
	if request.Replies != nil {
		config = nil // no provider will be started
	}
	s, err := p.prepare(ctx, request, front)
	if err != nil {
		return nil, err
	}
	powers := p.powers(config, request.Recipe)
	if err := p.addPrivateFiles(ctx, &powers, request.Recipe); err != nil {
		return nil, err
	}
	if err := p.authorize(powers, front.Trust); err != nil {
		return nil, err
	}
	if wanted := request.Config.Confirm; front.Confirm != nil && config != nil && !request.Yes && (wanted == nil || *wanted) {
		if err := s.confirm(ctx); err != nil {
			return nil, err
		}
	}
	if !request.NoSave {
		s.host.Begin = s.store
		s.origin.Unread = p.unread(request.Recipe, request.Written)
		s.useCache()
	}
	return s.run(ctx)
}

// Preview says what Start would do, and has no effect.
func (p *Project) Preview(ctx context.Context, request Request) (*runner.Preview, error) {
	s, err := p.prepare(ctx, request, Front{})
	if err != nil {
		return nil, err
	}
	return s.preview(ctx)
}

func (p *Project) prepare(ctx context.Context, request Request, front Front) (*sitting, error) {
	recipe := request.Recipe
	if err := p.Permit(recipe); err != nil {
		return nil, err
	}
	o := origin{
		Version: originVersion, RecipeFile: recipe.File, Recipe: recipe.Resolved, Terms: request.Terms, Replies: request.Replies,
		Root: p.Root, Policy: p.policy, Started: time.Now(),
	}
	var err error
	if o.Subject, o.Warnings, err = p.resolve(ctx, request); err != nil {
		return nil, err
	}
	if o.Brief, err = policy.LoadBrief(p.Files, recipe.Context, subject.Paths(o.Subject), subject.Text(o.Subject), o.Started); err != nil {
		if problems, ok := errors.AsType[schema.Problems](err); ok {
			err = yamlfile.Annotate(problems, recipe.Files)
		}
		return nil, err
	}
	if err := p.checkCI(request.Config, recipe, o.Brief); err != nil {
		return nil, err
	}
	o.Warnings = append(o.Warnings, p.policyWarnings(request)...)
	if request.Replies == nil {
		o.TrustedConfig = p.powers(request.Config).digest()
	}
	var screen *secret.Screen
	if !request.AllowSecrets {
		screen = secret.New(host.Keys(request.Config.Specs))
		o.screen(screen)
	}
	return p.newSitting(o, recipe, request.Config, screen, front)
}

func (p *Project) policyWarnings(request Request) []string {
	var warnings []string
	if p.policy.Ref != "" && !exists(p.Files, PolicyDir) && exists(library.Folder(p.Root), PolicyDir) {
		warnings = append(warnings, fmt.Sprintf("%s has no %s/ yet, so this branch's was not used; it takes effect once it is merged", p.policy.Ref, PolicyDir))
	}
	for _, spec := range request.Config.Specs {
		if request.Models[spec.Name] != "" && spec.Missing != "" {
			warnings = append(warnings, fmt.Sprintf("--%s-model has no effect: %s", spec.Name, spec.Missing))
		}
	}
	for _, problem := range seating.CheckPreferences(request.Recipe.Roles, request.Config.Specs) {
		warnings = append(warnings, fmt.Sprintf("%s: %s", problem.Pos, problem.Message))
	}
	return warnings
}

func (s *sitting) confirm(ctx context.Context) error {
	preview, err := s.preview(ctx)
	if err != nil || preview.MostCalls == 0 {
		return err
	}
	if agreed, err := s.front.Confirm(preview); err != nil || agreed {
		return err
	}
	return ErrDeclined
}
