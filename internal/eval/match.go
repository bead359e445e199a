package eval

import (
	"cmp"
	"context"
	_ "embed" // for the matcher's recipe
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/schema"
)

//go:embed match.yaml
var matchRecipe string

const (
	// nearLines is how far from a bug's line a finding may be, when matching by place.
	nearLines = 5
	tooFar    = nearLines + 2
	// maxMatchedChars bounds what the matcher reads of one bug or finding.
	maxMatchedChars = 2000
)

// matcher is the recipe that matches, and what identifies the model that plays it.
type matcher struct {
	recipe *app.Recipe
	player string
}

func (m *matcher) key(j job) string { return digest(j.key, m.player) }

func (p *Plan) checkPlaces() error {
	var problems schema.Problems
	for _, c := range p.suite.Cases {
		for _, bug := range c.Bugs {
			if p.options.ByPlace && bug.File.Value == "" {
				problems = append(problems, suite.Problem(bug.Pos, "--match place needs a file for each bug"))
			}
		}
	}
	return p.suite.Err(problems)
}

// prepareMatcher seats the matcher, and adds its calls to the estimate.
func (p *Plan) prepareMatcher(ctx context.Context) error {
	for _, c := range p.cases {
		if p.options.ByPlace || len(c.Bugs) == 0 {
			continue
		}
		if p.matcher == nil {
			parsed, err := library.Parse("match", matchRecipe)
			recipe, err := app.Checked(&library.Loaded{Recipe: parsed, File: "match"}, err)
			if err != nil {
				return err
			}
			p.matcher, p.Estimate.Matching = &matcher{recipe: recipe}, &ArmEstimate{Name: "matching", Cost: new(0.0)}
		}
		preview, err := p.project.Preview(ctx, p.matchRequest(c, []Finding{{}}))
		if err != nil {
			return fmt.Errorf("the matcher: %w", err)
		}
		p.matcher.player = p.players(p.matcher.recipe, preview.Seats)
		p.Estimate.count(p.Estimate.Matching, preview, len(p.arms)*p.options.Repeat)
	}
	return nil
}

// matchRequest shows the matcher no role, severity or status, any of which could tell the recipe.
func (p *Plan) matchRequest(c *testCase, findings []Finding) app.Request {
	var known, found []string
	for i, bug := range c.Bugs {
		known = append(known, fmt.Sprintf("B%d. %s\n%s", i+1, Place(bug.File.Value, bug.Line), plaintext.Line(bug.What, maxMatchedChars)))
	}
	for i, f := range findings {
		found = append(found, fmt.Sprintf("R%d. %s\n%s", i+1, Place(f.File, f.Line), plaintext.Line(f.Title+": "+f.Detail, maxMatchedChars)))
	}
	settings := app.Settings{Yes: true, Timeout: p.options.Timeout, Inputs: map[string][]string{
		"bugs": {strings.Join(known, "\n\n")}, "findings": {strings.Join(found, "\n\n")},
	}}
	// With no matcher named, nothing goes to a provider that the first arm does not use.
	if p.options.Matcher != "" {
		settings.Roles = map[string]string{"matcher": p.options.Matcher}
	} else if settings.Only = p.arms[0].settings.Only; len(settings.Only) == 0 {
		models := p.Estimate.Arms[0].Models
		settings.Only = models[:min(1, len(models))]
	}
	subject := schema.Subject{Kind: schema.SubjectText, Title: "matching", Text: "matching"}
	return app.Request{
		Recipe: p.matcher.recipe, Config: p.config, Target: app.Target{Subject: &subject}, Settings: settings, Trial: &app.Trial{Checkout: c.checkout},
	}
}

// Place returns FILE:LINE, less what is unknown.
func Place(file string, line int) string { return schema.Pos{File: file, Line: line}.String() }

// sortByPlace takes away the recipe's own order.
func sortByPlace(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Title, b.Title))
	})
}

var errBadMatch = errors.New("the matcher named a finding or a bug that it was not shown")

// applyMatches records the matcher's pairs, such as "R1=B2,R3=B1".
func applyMatches(pairs string, findings []Finding, bugs int) error {
	for pair := range strings.FieldsFuncSeq(strings.ReplaceAll(pairs, " ", ""), func(r rune) bool { return r == ',' }) {
		var finding, bug int
		if _, err := fmt.Sscanf(pair, "R%d=B%d", &finding, &bug); err != nil || finding < 1 || finding > len(findings) || bug < 1 || bug > bugs {
			return fmt.Errorf("%w: %s", errBadMatch, pair)
		}
		findings[finding-1].Bugs = appendNew(findings[finding-1].Bugs, bug)
	}
	return nil
}

// matchByPlace gives each finding the bugs that are nearest to its places. Of two that are as near, one not yet found comes first.
func matchByPlace(findings []Finding, bugs []suite.Bug) {
	found := map[int]bool{}
	for i, f := range findings {
		for _, p := range f.places {
			nearest, least := 0, 2*tooFar
			for n, bug := range bugs {
				if rank := 2*p.distanceTo(bug) + oneIf(found[n+1]); rank < least {
					nearest, least = n+1, rank
				}
			}
			if nearest > 0 {
				findings[i].Bugs, found[nearest] = appendNew(findings[i].Bugs, nearest), found[nearest] || !f.Status.Dropped()
			}
		}
	}
}

// distanceTo counts lines. A bug with no line is anywhere in its file, so it comes after those that have one.
func (p place) distanceTo(bug suite.Bug) int {
	switch distance := max(p.line-bug.Line, bug.Line-max(p.line, p.endLine), 0); {
	case p.file != bug.File.Value:
	case bug.Line == 0:
		return nearLines + 1
	case p.line > 0 && distance <= nearLines:
		return distance
	}
	return tooFar
}
