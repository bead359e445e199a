package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// Estimate is the most that an evaluation would use, stored calls included.
type Estimate struct {
	Cases int           `json:"cases"`
	Arms  []ArmEstimate `json:"arms"`
	// Reviews counts the samples, and Begun those with stored calls, which are not repeated.
	Reviews int `json:"reviews"`
	Begun   int `json:"begun"`
	// MostCalls and Cost include Matching. Cost is rough, and nil if a model has no price.
	MostCalls int          `json:"most_calls"`
	Cost      *float64     `json:"cost"`
	Matching  *ArmEstimate `json:"matching"`
	Warnings  []string     `json:"warnings"`
}

// ArmEstimate is one arm's part of an Estimate.
type ArmEstimate struct {
	Name      string   `json:"name"`
	Models    []string `json:"models"`
	MostCalls int      `json:"most_calls"`
	Cost      *float64 `json:"cost"`
}

// estimate previews every review, and lists the jobs. A case's jobs are together, so that the arms
// have done the same cases when a limit stops them.
func (p *Plan) estimate(ctx context.Context) error {
	e := &p.Estimate
	*e = Estimate{Cases: len(p.cases), Cost: new(0.0), Warnings: []string{}}
	for _, a := range p.arms {
		e.Arms = append(e.Arms, ArmEstimate{Name: a.name, Cost: new(0.0)})
	}
	taken := map[string]int{}
	for _, c := range p.cases {
		for i, a := range p.arms {
			preview, err := p.project.Preview(ctx, p.request(a, c))
			if err != nil {
				return fmt.Errorf("%s, on the case %s: %w", a.name, c.Name.Value, err)
			}
			e.count(&e.Arms[i], preview, p.options.Repeat)
			e.warn(a, c, preview)
			// The case's name and bugs are left out, so that correcting them repeats no review.
			review := digest(c.base, c.head, digest(c.Files.Strings()...), a.file(), a.provider, p.players(a.recipe, preview.Seats))
			taken[review]++ // two cases may review the same commit
			for repeat := 1; repeat <= p.options.Repeat; repeat++ {
				key := digest(review, fmt.Sprint(taken[review], repeat))
				p.jobs = append(p.jobs, job{a, c, repeat, key})
				if p.store.HasSample(key) && !p.options.Fresh {
					e.Begun++
				}
			}
		}
	}
	e.Reviews = len(p.jobs)
	if err := p.prepareMatcher(ctx); err != nil {
		return err
	}
	if p.options.MaxCost > 0 && e.Cost == nil {
		e.Warnings = append(e.Warnings, "a model has no price, so --max-cost counts its calls only if its provider reports their cost")
	}
	return nil
}

// count adds so many runs like a preview to the estimate, and to one part of it.
func (e *Estimate) count(part *ArmEstimate, preview *runner.Preview, runs int) {
	part.MostCalls += runs * preview.MostCalls
	e.MostCalls += runs * preview.MostCalls
	for _, seat := range preview.Seats {
		part.Models = appendNew(part.Models, strings.TrimSuffix(seat.Provider+":"+seat.Model, ":"))
	}
	if preview.MostCalls > 0 {
		part.Cost, e.Cost = addCost(part.Cost, preview.Cost, runs), addCost(e.Cost, preview.Cost, runs)
	}
}

// addCost adds a cost so many times. What is partly unknown is unknown.
func addCost(total, each *float64, times int) *float64 {
	if total == nil || each == nil {
		return nil
	}
	return new(*total + *each*float64(times))
}

// minQuoted is the length from which a bug's words cannot be in a prompt by chance.
const minQuoted = 30

func (e *Estimate) warn(a *arm, c *testCase, preview *runner.Preview) {
	for _, warning := range preview.Warnings {
		e.Warnings = appendNew(e.Warnings, a.name+": "+warning)
	}
	if preview.Empty {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%s has nothing to review in the case %s", a.name, c.Name.Value))
	}
	for _, bug := range c.Bugs {
		what := strings.TrimSpace(bug.What)
		if len(what) >= minQuoted && slices.ContainsFunc(preview.Prompts, func(p runner.Prompt) bool { return strings.Contains(p.Text, what) }) {
			e.Warnings = appendNew(e.Warnings, fmt.Sprintf("the prompts of %s quote a known bug of the case %s", a.name, c.Name.Value))
		}
	}
}

// players identifies what a reply depends on, besides the prompt that a journal already tells calls apart by.
func (p *Plan) players(recipe *app.Recipe, seats []schema.Seat) string {
	var all []string
	for _, seat := range seats {
		all = append(all, seat.Role, seat.Provider, seat.Model, string(seat.Access))
		for _, provider := range p.config.Providers {
			if provider.Name.Value == seat.Provider {
				all = append(append(all, provider.BaseURL, provider.Effort), provider.Command...)
			}
		}
	}
	for _, role := range recipe.Roles {
		all = append(all, role.Effort)
	}
	return digest(all...)
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:16])
}

func appendNew[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}
