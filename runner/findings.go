package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"sync"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// Response is one role's stance on one finding.
type Response = ledger.Response

// Findings returns the findings that the step has taken or raised, as they are now, including dropped ones.
func (f *Frame) Findings() []schema.Finding {
	if r := f.run; r.drops { // as in publish, drop-if must not see its own effect
		published := r.findings
		defer func() { r.findings = published; r.showFindings() }()
		r.findings, _ = f.applyIgnores(r.ledger.Findings(), r.ledger.Unmerged, false)
		r.showFindings()
	}
	findings, _ := f.applyIgnores(f.state.view.Findings(), f.state.view.Unmerged, f.run.drops) // publish reports an error in drop-if
	return findings
}

// BeforeDropIf returns one of the step's Findings as it would be if the recipe had no drop-if.
func (f *Frame) BeforeDropIf(finding schema.Finding) schema.Finding {
	if finding.IgnoredBy == schema.ByDropIf {
		for _, undropped := range f.state.view.Findings() {
			if undropped.ID == finding.ID {
				return undropped
			}
		}
	}
	return finding
}

// Examine records one round of peers' stances on the step's Findings.
func (f *Frame) Examine(responses []Response) { f.state.view.Examine(responses) }

// Rule records a judge's rulings on the step's Findings, one list for each reply.
func (f *Frame) Rule(replies ...[]Response) { f.state.view.Rule(replies...) }

// Raise records new findings: it numbers them in order, and checks each one's place against the
// subject or, if that is nil, against the run's diff. They count from then on, whether or not the step's Record lists them.
// Each needs a Title and a Severity. File and Quote are enough to place it, and RaisedBy is empty
// where no role raised it.
func (f *Frame) Raise(ctx context.Context, s *schema.Subject, findings []schema.Finding) ([]schema.Finding, error) {
	if len(findings) == 0 {
		return nil, nil
	}
	findings = slices.Clone(findings)
	for i := range findings {
		if findings[i].Severity.Rank() == 0 {
			return nil, fmt.Errorf("the finding %q has no valid severity", findings[i].Title)
		}
		findings[i].ID = f.run.ledger.NextID()
	}
	// A judge is shown one subject, but draws findings from what was said of all.
	mixed := f.tookProseBeyond(s)
	// Once a model has edited files, a step with no subject speaks of the working folder.
	assumed := s == nil && f.run.Subject.Kind == schema.SubjectDiff && f.run.written == ""
	if assumed || s == f.run.forReviewers() {
		s = &f.run.Subject // places are those of the whole change
	}
	s = cmp.Or(s, &schema.Subject{Kind: schema.SubjectText})
	input, err := json.Marshal(findings)
	if err != nil {
		return nil, err
	}
	key := f.nextKey("ground", string(input))
	var located []schema.Finding
	if !f.run.recall(key, &located) {
		described := *s // reviewers may cite the commit messages too
		described.Description += "\n" + f.run.brief.Messages
		if f.run.recalled != nil { // and a file that one push added and the next removed
			for _, file := range f.run.recalled.Changes.Files {
				described.Description += "\n" + path.Base(file.Path)
			}
		}
		// An interrupted read must not make a real file look invented.
		located = locate.Locate(findings, described, f.files(context.WithoutCancel(ctx), *s), f.run.Dir)
		for i := range located {
			// The step may be about something else.
			if located[i].Grounding == schema.FileInvented && (assumed || mixed) {
				located[i].Grounding = schema.FileMissing
			}
		}
		f.run.screen.Value(&located)
		if ctx.Err() == nil { // Ctrl-C reaches git too
			err = f.run.remember(key, located)
		}
	}
	raised, ignoresErr := f.logRaised(ctx, *s, located)
	return raised, cmp.Or(err, ignoresErr)
}

// raiseAppended raises the findings that a step has only put in its record.
func (f *Frame) raiseAppended(ctx context.Context, record *Record) error {
	if record == nil || len(record.Findings) == 0 {
		return nil
	}
	known := f.state.view.Unmerged()
	isKnown := func(finding schema.Finding) bool { return known[finding.ID] != nil }
	appended := slices.DeleteFunc(slices.Clone(record.Findings), isKnown)
	record.Findings = slices.DeleteFunc(slices.Clone(record.Findings), func(finding schema.Finding) bool { return !isKnown(finding) })
	_, err := f.Raise(ctx, record.Subject, appended)
	return err
}

// logRaised writes findings that have their ids and places to the log.
func (f *Frame) logRaised(ctx context.Context, s schema.Subject, located []schema.Finding) ([]schema.Finding, error) {
	for i := range located {
		if f.run.raisedIn[located[i].ID] = f.Step(); f.run.recalled != nil {
			located[i].History, located[i].Why = schema.HistoryNew, "no earlier review raised it"
		}
	}
	return f.state.view.Raise(located), f.matchIgnores(ctx, s, located)
}

func (f *Frame) files(ctx context.Context, s schema.Subject) locate.Files {
	if f.run.session.Files != nil {
		return screenedFiles{*f.run.session.Files, f.run.screen}
	}
	return screenedFiles{snapshot.Open(ctx, f.run.Dir, s), f.run.screen}
}

// screenedFiles shows files as models were shown them.
type screenedFiles struct {
	locate.Files
	screen *secret.Screen
}

func (s screenedFiles) Read(path string, old bool) (string, bool) {
	text, ok := s.Files.Read(path, old)
	return s.screen.Text(text), ok
}

// publish works out the run's findings from the log, and shows them to expressions.
func (f *Frame) publish() (err error) {
	r := f.run
	if r.published == r.ledger.Len() && !r.drops {
		return nil
	}
	r.published = r.ledger.Len()
	if r.drops { // if drop-if reads findings, it must not see its own earlier effect
		r.findings, _ = f.applyIgnores(r.ledger.Findings(), r.ledger.Unmerged, false)
		r.showFindings()
	}
	r.findings, err = f.applyIgnores(r.ledger.Findings(), r.ledger.Unmerged, r.drops)
	r.showFindings()
	return err
}

// applyIgnores drops the findings that the ignore file matches, and drop-if too if that is asked for.
func (f *Frame) applyIgnores(findings []schema.Finding, unmerged func() map[string]*schema.Finding, withDropIf bool) ([]schema.Finding, error) {
	if len(f.run.brief.Ignores) == 0 && !withDropIf {
		return findings, nil
	}
	unmerged = sync.OnceValue(unmerged)
	for i, group := range findings {
		members := []schema.Finding{group}
		if len(group.Duplicates) > 0 {
			members = membersThatCount(group, unmerged())
		}
		reason, by, err := f.ignoring(group, members, withDropIf)
		if err != nil {
			return findings, err
		}
		if by != "" {
			findings[i] = ledger.Ignore(group, by, reason)
		}
	}
	return findings, nil
}

// membersThatCount returns the members of a group that keep it standing, or all those of a dropped one.
func membersThatCount(group schema.Finding, unmerged map[string]*schema.Finding) (members []schema.Finding) {
	for _, id := range ledger.Members(group) {
		if member := unmerged[id]; member != nil && (group.Status.Dropped() || !member.Status.Dropped()) {
			members = append(members, *member)
		}
	}
	return members
}

// ignoring says what ignores a group, if anything does. Each member must be matched on its own, or a merge could drop a finding.
func (f *Frame) ignoring(group schema.Finding, members []schema.Finding, withDropIf bool) (reason string, by schema.Ignorer, err error) {
	for _, member := range members {
		ignore, matches := f.run.ignoring(member)
		why := ignore.Reason
		if by = cmp.Or(by, schema.ByIgnoreFile); !matches {
			by = schema.ByDropIf
		}
		for _, rule := range f.run.framesOver(member) {
			if matches || err != nil || !withDropIf {
				break
			}
			why = "the recipe's drop-if matches it: " + rule.recipe().DropIf.Source
			matches = !slices.ContainsFunc(f.run.formsOf(member, group), func(form schema.Finding) bool {
				var drops bool
				drops, err = rule.dropIf(form)
				return !drops || err != nil
			})
		}
		if !matches {
			return "", "", err
		}
		reason = cmp.Or(reason, why)
	}
	return reason, by, nil
}

// formsOf returns all that drop-if must match to drop a member: the member, whatever spared it in an
// earlier review, and its group, since a rule may spare what several roles raised.
func (r *run) formsOf(member, group schema.Finding) []schema.Finding {
	forms := []schema.Finding{r.withPast(member)}
	if c := r.carried(member.ID); c != nil && c.SparedBy != nil {
		forms = append(forms, *c.SparedBy)
		forms[1].History = member.History
	}
	if len(group.Duplicates) > 0 {
		forms = append(forms, r.withPast(group))
	}
	return forms
}

// ownStep names a step in one invocation of its recipe.
type ownStep struct {
	in   *invocation
	name string
}

// keepUndropped notes the step's findings as they are without drop-if, which is how drop-if reads them.
func (f *Frame) keepUndropped(value map[string]any) {
	r := f.run
	findings, _ := f.applyIgnores(f.state.view.Findings(), f.state.view.Unmerged, false)
	if used := r.latestOf(f.Step()); used != nil {
		findings = r.findingsOf(used)
	}
	value["findings"] = f.listed(findings)
	f.showCarried()
	r.undropped[ownStep{f.in, f.name()}] = value["findings"]
}

// listed returns the value of steps.ID.findings for a step that has these findings.
func (f *Frame) listed(findings []schema.Finding) any {
	standing, _ := ledger.Order(findings)
	ledger.SortByID(standing)
	return f.in.value(f.run.withCarriedOf(f.Step(), standing))
}

// dropIf evaluates the recipe's drop-if. One that reads a step drops nothing until the run is past that step.
func (f *Frame) dropIf(finding schema.Finding) (bool, error) {
	cond, past := f.recipe().DropIf, f.run.past
	if f.in != nil && f.in.past != nil {
		past = f.in.past
	}
	if cond.Source == "" || slices.ContainsFunc(f.run.predicates[cond].Uses(), func(use lang.Use) bool {
		root, id := rootOf(use)
		return root == "steps" && id != "" && !past[f.in.stepID(id)]
	}) {
		return false, nil
	}
	for step, undropped := range f.run.undropped {
		if value := f.valueOf(step.name); step.in == f.in && value != nil {
			defer func(shown any) { value["findings"] = shown }(value["findings"])
			value["findings"] = undropped
		}
	}
	return f.Matches(cond, finding)
}
