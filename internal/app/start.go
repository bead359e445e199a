package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/review/seating"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Request is a run to start.
type Request struct {
	Recipe *Recipe
	Config *Config
	Target Target
	Settings
	// Replies, if set, stands in for the models.
	Replies *Replies
	// NoSave writes no run and no cache.
	NoSave bool
	// Written names the files that the command will write. They are no part of what reviewers read.
	Written []string
	// Previous is the memory of the review that this one builds on. Waivers and Disputes are about its findings.
	Previous *schema.Memory
	Waivers  []schema.Waiver
	Disputes []schema.Reply
	// Trial, if set, makes the run one sample of an evaluation.
	Trial *Trial
}

// Settings are the options of a run that are stored with it, and hold when it is resumed.
type Settings struct {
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
	// Seats are those that the run had when it last started or resumed.
	Seats []schema.Seat `json:"seats"`
}

// SplitLists lets a list be typed as a,b as well as by repeating its flag. Items that are
// repeated keep their commas.
func (s Settings) SplitLists(recipe *Recipe) {
	for _, input := range recipe.Inputs {
		if typed := s.Inputs[input.Name.Value]; input.Type == schema.KindList && len(typed) == 1 {
			items := strings.Split(typed[0], ",")
			for i := range items {
				items[i] = strings.TrimSpace(items[i])
			}
			s.Inputs[input.Name.Value] = items
		}
	}
}

// Replies is a file of scripted replies.
type Replies struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// UI is how a run reaches the user. Every field is optional.
type UI struct {
	Observe func(schema.Event)
	Live    bool
	Log     hclog.Logger
	// Started hears the id of the run once it is stored, and whether it is the repository's first.
	Started func(id string, first bool)
	// Ask and Edit are as in runner.Session.
	Ask  func(context.Context, schema.Question) (string, error)
	Edit func(ctx context.Context, text string) (string, error)
	// Confirm is asked before anything is sent, and Trust before a policy is used that needs it.
	Confirm func(*runner.Preview) (bool, error)
	Trust   func(*UntrustedError) (bool, error)
}

// ErrDeclined means that the user said no.
var ErrDeclined = errors.New("nothing was sent")

// Start runs a recipe. With an error, nothing was sent.
func (p *Project) Start(ctx context.Context, request Request, ui UI) (*Review, error) {
	// Find the subject, read the context, hide secrets and seat the roles. This has no effect.
	e, err := p.prepare(ctx, request, ui)
	if err != nil {
		return nil, err
	}
	// Check that the user trusts what the repository's policy would do.
	if e.origin.Trusted, err = p.authorizeStart(ctx, request, ui.Trust); err != nil {
		return nil, err
	}
	// Note what was checked, so that it can be checked again if the run is resumed or refined.
	if err := p.noteChecks(ctx, &e.origin, request); err != nil {
		return nil, err
	}
	// Show what would be sent, and ask whether to send it.
	if err := e.confirm(ctx); err != nil {
		return nil, err
	}
	// Store the run. Nothing was written until here, so a run that is refused leaves nothing behind.
	if request.Trial != nil {
		e.useTrial(request.Trial)
	} else if !request.NoSave {
		if err := e.save(); err != nil {
			return nil, err
		}
		defer e.stored.Close()
		e.useCache()
	}
	// Run the steps, and store the result.
	return e.run(ctx), nil
}

// Preview says what Start would do, and has no effect.
func (p *Project) Preview(ctx context.Context, request Request) (*runner.Preview, error) {
	e, err := p.prepare(ctx, request, UI{})
	if err != nil {
		return nil, err
	}
	return e.prepared.Preview(ctx)
}

func (p *Project) prepare(ctx context.Context, request Request, ui UI) (*execution, error) {
	recipe := request.Recipe
	if err := p.Permit(recipe); err != nil {
		return nil, err
	}
	o := origin{
		Version: originVersion, RecipeFile: recipe.File, Recipe: recipe.Resolved, Settings: request.Settings, Replies: request.Replies,
		Root: p.Root, Policy: p.policy, Started: time.Now(), Unread: p.unread(recipe, request.Written),
		Previous: request.Previous, Waivers: request.Waivers, Disputes: request.Disputes,
	}
	reviewed, config, err := p.workplace(request)
	if err != nil {
		return nil, err
	}
	o.Root = reviewed.Root
	if o.Subject, o.Warnings, err = reviewed.resolve(ctx, request); err != nil {
		return nil, err
	}
	overwrites, err := CheckOverwrites(request.Written, o.documents())
	if err != nil {
		return nil, err
	}
	o.Warnings = slices.Concat(o.Warnings, overwrites, request.Config.warnings, p.policyWarnings(request), p.stopWarnings(ctx, request))
	o.Patches = reviewed.patchFiles(request.Target, o.Subject)
	for _, doubt := range request.Recipe.doubts {
		o.Warnings = append(o.Warnings, doubt.Pos.String()+": "+doubt.Message)
	}
	e, err := p.newExecution(ctx, o, nil, recipe, config, ui)
	if err != nil {
		return nil, err
	}
	if err := p.checkTrialCommands(request, e.origin.Settings.Seats); err != nil {
		return nil, err
	}
	return e, p.checkSources(ctx, request, e.origin.Brief)
}

func (p *Project) policyWarnings(request Request) []string {
	var warnings []string
	if p.policy.Ref != "" && !exists(p.Files, PolicyDir) && exists(library.Folder(p.Root), PolicyDir) {
		warnings = append(warnings, fmt.Sprintf("%s has no %s/ yet, so this branch's was not used; it takes effect once it is merged", p.policy.Ref, PolicyDir))
	}
	if p.policy.Ref != "" && !p.policy.Trust {
		needs := []trust.Need{p.stepsNeed(request.Recipe.File, request.Recipe, request.Inputs)}
		if request.Replies == nil {
			needs = append(needs, p.configNeeds(request.Config)...)
		}
		for _, need := range needs {
			for _, command := range need.Commands {
				if warning := p.commit().Warning(command, p.Files); warning != "" {
					warnings = append(warnings, warning)
				}
			}
		}
	}
	for _, spec := range request.Config.Specs {
		if request.Models[spec.Name] != "" && spec.Missing != "" {
			warnings = append(warnings, fmt.Sprintf("--%s-model has no effect: %s", spec.Name, spec.Missing))
		}
	}
	roles := append([]schema.Role{{Fallback: request.Config.Fallback}}, request.Recipe.Roles...)
	for _, problem := range seating.CheckPreferences(roles, request.Config.Specs) {
		warnings = append(warnings, fmt.Sprintf("%s: %s", problem.Pos, problem.Message))
	}
	return warnings
}

// confirms reports whether the user is asked before a run sends anything.
func (c *Config) confirms(s Settings, ui UI) bool {
	return ui.Confirm != nil && !s.Yes && (c.Confirm == nil || *c.Confirm)
}

func (e *execution) confirm(ctx context.Context) error {
	if e.script != nil || !e.config.confirms(e.origin.Settings, e.ui) {
		return nil
	}
	preview, err := e.prepared.Preview(ctx)
	if err != nil || preview.MostCalls == 0 {
		return err
	}
	if agreed, err := e.ui.Confirm(preview); err != nil || agreed {
		return err
	}
	return ErrDeclined
}
