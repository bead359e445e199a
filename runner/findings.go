package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"example.com/prr/internal/policy/secret"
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

// listed returns the value of steps.ID.findings for a step that has these findings.
func (f *Frame) listed(findings []schema.Finding) any {
	standing, _ := ledger.Order(findings)
	ledger.SortByID(standing)
	return f.in.value(f.run.withCarriedOf(f.Step(), standing))
}
