// Package eval scores recipes on cases whose bugs are known. An arm is one recipe with one choice of
// providers, and a sample is one review of one case by one arm.
package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// Options says what to compare, and how.
type Options struct {
	// Recipes are names or paths. Each of Providers is one choice to compare, as in "codex,claude:opus".
	Recipes, Providers []string
	// Inputs and Roles go to every recipe that has them.
	Inputs map[string][]string
	Roles  map[string]string
	// FailOn gates every recipe. Unless it is set, a recipe with no gate of its own fails on high.
	FailOn schema.Severity
	// Repeat is the number of samples of each case by each arm, and Parallel the most that run at once.
	Repeat, Parallel int
	// ByPlace matches findings to bugs with no model. Otherwise Matcher may name the provider that does.
	ByPlace bool
	Matcher string
	// MaxCost is the dollars after which no call starts, and Timeout the longest for one call. Zero is unset.
	MaxCost float64
	Timeout time.Duration
	// Fresh discards the calls that are stored for these samples.
	Fresh bool
}

// maxSamples refuses a slip in --repeat before it fills the memory.
const maxSamples = 100_000

// Plan is an evaluation that is ready to run. Close it, to remove its checkouts.
type Plan struct {
	Estimate Estimate

	options Options
	project *app.Project
	config  *app.Config
	store   *store.Store
	suite   *suite.File
	cases   []*testCase
	arms    []*arm
	jobs    []job
	// matcher is nil when matching by place, or with no bug to match.
	matcher *matcher
}

type arm struct {
	name, provider string
	recipe         *app.Recipe
	settings       app.Settings
}

// file names the arm's recipe in one way, however its path was typed.
func (a *arm) file() string {
	if a.recipe.Origins[a.recipe.File] == library.OriginPath {
		return disk.Real(a.recipe.File)
	}
	return a.recipe.File
}

// job is a sample to take. Its key names its journal.
type job struct {
	arm    *arm
	c      *testCase
	repeat int
	key    string
}

// Prepare checks everything, checks the cases out and estimates the calls. It sends nothing.
func Prepare(ctx context.Context, project *app.Project, file *suite.File, options Options) (*Plan, error) {
	if samples := float64(len(file.Cases)*len(options.Recipes)*max(1, len(options.Providers))) * float64(options.Repeat); samples > maxSamples {
		return nil, fmt.Errorf("that is %.0f reviews, and the limit is %d; use fewer cases or a lower --repeat", samples, maxSamples)
	}
	p := &Plan{options: options, project: project, suite: file}
	var configErr, storeErr, casesErr error
	p.config, configErr = project.Config()
	p.store, storeErr = project.Store()
	p.cases, casesErr = findCases(ctx, project, file)
	if err := errors.Join(configErr, storeErr, casesErr, p.loadArms(), p.checkPlaces()); err != nil {
		return nil, err
	}
	err := p.checkOut(ctx)
	if err == nil {
		err = p.estimate(ctx)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close removes the checkouts.
func (p *Plan) Close() {
	for _, c := range p.cases {
		_ = os.RemoveAll(c.dir) // what is left is in the temporary folder
	}
}

// Authorize checks that the user trusts what the policy would do.
func (p *Plan) Authorize(ctx context.Context, ui app.UI) error {
	for _, a := range p.arms {
		if err := p.project.Authorize(ctx, app.Request{Recipe: a.recipe, Config: p.config}, ui); err != nil {
			return err
		}
	}
	return nil
}

// WantsConfirmation reports whether the config has the user asked before anything is sent.
func (p *Plan) WantsConfirmation() bool { return p.config.Confirm == nil || *p.config.Confirm }

func (p *Plan) loadArms() error {
	var recipes []*app.Recipe
	var errs []error
	named := map[string]int{}
	for _, given := range p.options.Recipes {
		recipe, err := p.project.Load(given)
		if recipes, errs = append(recipes, recipe), append(errs, err); err == nil {
			named[recipe.Name.Value]++
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	providers := p.options.Providers
	if len(providers) == 0 {
		providers = []string{""}
	}
	for i, recipe := range recipes {
		name := recipe.Name.Value
		if named[name] > 1 {
			name = p.options.Recipes[i]
		}
		for _, provider := range providers {
			a := &arm{name: name, provider: provider, recipe: recipe, settings: p.settings(recipe, provider)}
			if len(providers) > 1 {
				a.name += " on " + provider
			}
			if slices.ContainsFunc(p.arms, func(other *arm) bool { return other.file() == a.file() && other.provider == provider }) {
				return fmt.Errorf("%s is named twice; for more samples of it, use --repeat", a.name)
			}
			p.arms = append(p.arms, a)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.options.Inputs)) {
		if !slices.ContainsFunc(p.arms, func(a *arm) bool { return a.settings.Inputs[name] != nil }) {
			errs = append(errs, fmt.Errorf("--set: none of the recipes has the input %q", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.options.Roles)) {
		if !slices.ContainsFunc(p.arms, func(a *arm) bool { _, has := a.settings.Roles[name]; return has }) {
			errs = append(errs, fmt.Errorf("--role: none of the recipes has the role %q", name))
		}
	}
	return errors.Join(errs...)
}

func (p *Plan) settings(recipe *app.Recipe, provider string) app.Settings {
	s := app.Settings{Yes: true, Timeout: p.options.Timeout, FailOn: p.options.FailOn, Inputs: map[string][]string{}}
	s.Only, s.Roles = strings.Fields(strings.ReplaceAll(provider, ",", " ")), map[string]string{}
	if !policy.Gated(recipe.Gate, s.FailOn) {
		s.FailOn = schema.High
	}
	for _, input := range recipe.Inputs {
		if values, given := p.options.Inputs[input.Name.Value]; given {
			s.Inputs[input.Name.Value] = values
		}
	}
	s.SplitLists(recipe)
	for _, role := range recipe.Roles {
		if choice, given := p.options.Roles[role.Name.Value]; given {
			s.Roles[role.Name.Value] = choice
		}
	}
	return s
}

func (p *Plan) checkOut(ctx context.Context) error {
	suitePath := pathInRepo(ctx, p.suite.Path)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for _, c := range p.cases {
		group.Go(func() error {
			if err := c.checkOut(ctx, suitePath); err != nil {
				return fmt.Errorf("check out the case %s: %w", c.Name.Value, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (p *Plan) request(a *arm, c *testCase) app.Request {
	return app.Request{Recipe: a.recipe, Config: p.config, Target: c.target(), Settings: a.settings, Trial: &app.Trial{Checkout: c.checkout}}
}
