package app

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

const (
	inspectTimeout = 30 * time.Second
	pingTimeout    = 2 * time.Minute
)

// Checkup is the state of the providers, and how they would be seated in one recipe.
type Checkup struct {
	Providers []ProviderCheck `json:"providers"`
	Recipe    string          `json:"recipe"`
	Seats     []schema.Seat   `json:"seats"`
	Warnings  []string        `json:"warnings"`
	// Confinement is why bubblewrap cannot confine a model's tests, if it cannot.
	Confinement string `json:"confinement"`
	// Problem is why the recipe could not run, if it could not.
	Problem string `json:"problem"`
}

// ProviderCheck is the state of one provider.
type ProviderCheck struct {
	Name      string   `json:"name"`
	Available bool     `json:"available"`
	Location  string   `json:"location"`
	Version   string   `json:"version"`
	Login     string   `json:"login"`
	Model     string   `json:"model"`
	Access    []string `json:"access"`
	Seats     []string `json:"seats"`
	Ping      string   `json:"ping"`
	Notes     []string `json:"notes"`
	// Fix is set if calls would fail.
	Fix string `json:"fix"`
}

// Checkup looks the providers over. It sends a prompt only if asked to ping, and starts nothing
// that an untrusted config names.
func (p *Project) Checkup(ctx context.Context, recipeName string, ping bool) (*Checkup, error) {
	recipe, recipeErr := p.Load(recipeName)
	config, err := p.Config()
	if err := errors.Join(recipeErr, err); err != nil {
		return nil, err
	}
	c := &Checkup{Recipe: recipe.Name.Value, Seats: []schema.Seat{}, Warnings: append([]string{}, config.warnings...)}
	if _, untrusted := p.authorize(ctx, p.configNeeds(config), nil, nil); untrusted != nil {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s was left out: %v", config.project.File, untrusted))
		if config, err = config.withoutProject(); err != nil {
			return nil, err
		}
	}
	c.Providers = make([]ProviderCheck, len(config.Specs))
	var checks sync.WaitGroup
	for i, spec := range config.Specs {
		checks.Go(func() { c.Providers[i] = checkProvider(ctx, spec, ping, p.Root) })
	}
	if err := confine.Check(ctx, confine.Policy{}, p.Root); err != nil {
		c.Confinement = err.Error()
	}
	checks.Wait()
	c.seat(recipe, config)
	if err := p.checkConfinement(ctx, recipe, c); err != nil && c.Problem == "" {
		c.Problem = err.Error()
	}
	if err := append(policy.Lint(p.Files), policy.LintContext(p.Files, recipe.Context)...).Err(); err != nil && c.Problem == "" {
		c.Problem = err.Error()
	}
	if needs, err := p.needs(ctx, nil, nil, recipe); err == nil {
		if _, untrusted := p.authorize(ctx, needs, nil, nil); untrusted != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("a run would first ask for trust: %v", untrusted))
		}
	}
	c.findPrograms(recipe)
	secret.New(seating.Keys(config.Specs)).Value(c)
	return c, nil
}

// checkConfinement says why a recipe could not run a model's tests. It starts a prefix only if that is trusted.
func (p *Project) checkConfinement(ctx context.Context, recipe *Recipe, c *Checkup) error {
	for _, effect := range recipe.Plan.Effects() {
		if effect.Confined == nil {
			continue
		}
		if len(effect.Confined.Prefix) > 0 {
			needs, err := p.needs(ctx, nil, nil, recipe)
			if err == nil {
				_, err = p.authorize(ctx, needs, nil, nil)
			}
			if err != nil {
				c.Warnings = append(c.Warnings, fmt.Sprintf("the prefix of step %s was not tried: %v", effect.Step, err))
				continue
			}
		}
		if err := confine.Check(ctx, confine.Policy{Prefix: effect.Confined.Prefix, Read: effect.Confined.Read}, p.Root); err != nil {
			return fmt.Errorf("step %s: %w", effect.Step, err)
		}
	}
	return nil
}

// findPrograms warns of each command step whose program is not installed. It is no Problem, since the step's "if" may leave it out.
func (c *Checkup) findPrograms(recipe *Recipe) {
	for _, effect := range recipe.Plan.Effects() {
		// An earlier step may make a program that has a path, and a template is not filled in yet.
		if len(effect.Argv) == 0 || effect.Confined != nil || strings.ContainsAny(effect.Argv[0], `/\{`) {
			continue
		}
		if _, err := exec.LookPath(effect.Argv[0]); err != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("step %s would fail, since %q is not on PATH", effect.Step, effect.Argv[0]))
		}
	}
}

func (c *Checkup) seat(recipe *Recipe, config *Config) {
	seats, err := possibleSeats(recipe, config)
	if errors.Is(err, seating.ErrNoProvider) {
		err = fmt.Errorf("%w; set up any one of those above, or see a whole review with: prr demo", err)
	}
	if err != nil {
		c.Problem = err.Error()
	}
	checkOf := func(seat seating.Seat) *ProviderCheck {
		return &c.Providers[slices.Index(seating.Names(config.Specs), seat.Provider)]
	}
	for _, seat := range seats {
		check := checkOf(seat)
		c.Seats, check.Seats = append(c.Seats, seat.Seat), append(check.Seats, seat.Role)
		switch working := slices.IndexFunc(seat.StandIns, func(s seating.Seat) bool { return checkOf(s).Fix == "" }); {
		case check.Fix != "" && working >= 0:
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s would play %s, since calls to %s would fail: %s", seat.StandIns[working].Provider, seat.Role, check.Name, check.Fix))
		case check.Fix != "":
			c.Problem = fmt.Sprintf("%s would be seated, and its calls would fail: %s", check.Name, check.Fix)
		}
		for _, player := range seat.Players() {
			if err := player.CheckPrice(); err != nil && recipe.Limits.Cost > 0 {
				c.Problem = err.Error()
			}
		}
	}
}

// possibleSeats says who would play a recipe's roles, taking the "if" of each as true.
func possibleSeats(recipe *Recipe, config *Config) ([]seating.Seat, error) {
	cast := slices.DeleteFunc(slices.Clone(recipe.Roles), func(role schema.Role) bool { return !recipe.Plan.Casts(role.Name.Value) })
	request := seating.Request{Roles: cast, Specs: config.Specs, Pins: config.pins(recipe.Recipe, Choices{}), Fallback: config.Fallback.Strings()}
	for _, effect := range recipe.Plan.Effects() {
		request.Writers = append(request.Writers, effect.Writers...)
	}
	return seating.Assign(request)
}

func checkProvider(ctx context.Context, spec providers.Spec, ping bool, root string) ProviderCheck {
	check := ProviderCheck{
		Name: spec.Name, Available: spec.Missing == "", Model: spec.Model, Fix: spec.Missing,
		Access: []string{string(schema.AccessNone)}, Seats: []string{}, Notes: []string{},
	}
	for _, access := range spec.Access {
		check.Access = append(check.Access, string(access))
	}
	for _, access := range check.Access {
		if caveat := spec.Caveats[schema.Access(access)]; caveat != "" {
			check.Notes = append(check.Notes, fmt.Sprintf("with %s access, %s", access, caveat))
		}
	}
	if !check.Available {
		return check
	}
	if spec.Tools {
		check.Notes = append(check.Notes, "its model can ask for any file of the repository that git does not ignore; tools: false limits it to the prompt")
	}
	if spec.Inspect != nil {
		timed, cancel := context.WithTimeout(ctx, inspectTimeout)
		defer cancel()
		health := spec.Inspect(timed)
		check.Location, check.Version, check.Login, check.Fix = health.Location, health.Version, health.Login, health.Fix
		if health.Note != "" {
			check.Notes = append(check.Notes, health.Note)
		}
	}
	if ping {
		check.Ping, check.Fix = "answered", ""
		if err := pingProvider(ctx, spec, root); err != nil {
			check.Ping, check.Fix = "failed", err.Error()
		}
	}
	return check
}

// pingProvider starts a command where a review does, since its arguments may be paths from there.
func pingProvider(ctx context.Context, spec providers.Spec, root string) error {
	timed, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	_, err := spec.Provider.Complete(timed, providers.Request{
		Prompt: "Reply with the one word: ready", Model: spec.Model, Effort: spec.Effort, Access: schema.AccessNone,
		Dir: root, Step: "doctor", Role: "ping", Form: "text",
	})
	return err
}
