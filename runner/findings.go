package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

// entry is a step's latest record.
type entry struct {
	Record
	passes []loopPass
	// took holds the records that it was made from.
	took []*entry
	// spent is set once a later step has taken the record, or a later pass has replaced it.
	spent bool
}

// Take returns the joint record of earlier steps. Their findings then count for the run only
// through this step's own Record. A step that kept no record gives its result as one Turn.
func (f *Frame) Take(of schema.Names) Record {
	var joint Record
	var lists [][]schema.Finding
	for _, name := range of {
		e := f.run.latest[name.Value]
		if e == nil {
			joint.Turns = append(joint.Turns, f.run.resultAsTurn(name.Value)...)
			continue
		}
		f.state.took = append(f.state.took, e)
		joint.Subject = cmp.Or(joint.Subject, e.Subject)
		joint.Quorum = max(joint.Quorum, e.Quorum)
		joint.Structured, joint.Prose = joint.Structured || e.Structured, joint.Prose || e.Prose
		joint.Roles = appendNew(joint.Roles, e.Roles, func(a, b string) bool { return a == b })
		joint.Heard = append(joint.Heard, e.Heard...)
		joint.Turns = appendNew(joint.Turns, e.Turns, func(a, b schema.Turn) bool {
			return a.Step == b.Step && a.Round == b.Round && a.Role == b.Role
		})
		lists = append(lists, e.Findings)
	}
	// An error in drop-if has already ended the run, when these findings were entered.
	joint.Findings, _ = f.applyPolicy(ledger.Union(lists...))
	return joint
}

func appendNew[T any](items, more []T, same func(a, b T) bool) []T {
	known := slices.Clip(items)
	for _, item := range more {
		if !slices.ContainsFunc(known, func(other T) bool { return same(item, other) }) {
			items = append(items, item)
		}
	}
	return items
}

func (r *run) resultAsTurn(id string) []schema.Turn {
	if r.runs[id] == 0 {
		return nil
	}
	steps, _ := r.vars["steps"].(map[string]any)
	value, _ := steps[id].(map[string]any)
	var parts []string
	for _, member := range r.byID[id].result.Members {
		if v := value[member.Name]; v != "" && member.Name != "ran" {
			parts = append(parts, fmt.Sprintf("%s: %v", member.Name, v))
		}
	}
	return []schema.Turn{{Step: id, Text: prompt.Join(parts...)}}
}

// Raise enters new findings in the books: it numbers them in order, and checks each one's
// place against the subject, which may be nil. They count once they are in the step's Record.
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
		f.run.raised++
		findings[i].ID = ledger.ID(f.run.raised)
	}
	s = cmp.Or(s, &schema.Subject{Kind: schema.SubjectText})
	input, err := json.Marshal(findings)
	if err != nil {
		return nil, err
	}
	key := f.nextKey("ground", string(input))
	var located []schema.Finding
	if !f.run.recall(key, &located) {
		// An interrupted read must not make a real file look invented.
		located = locate.Locate(findings, *s, f.files(context.WithoutCancel(ctx), *s), f.run.Dir)
		f.run.screen.Value(&located)
		if ctx.Err() == nil { // Ctrl-C reaches git too
			err = f.run.remember(key, located)
		}
	}
	return ledger.Union(located), err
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

// enter makes a record the step's latest, and returns those of its findings that stand, by id.
func (f *Frame) enter(record Record) ([]schema.Finding, error) {
	r := f.run
	for _, e := range f.state.took {
		e.spent = true
	}
	var lists [][]schema.Finding
	r.latest[f.Step()] = &entry{Record: record, passes: f.passes, took: f.state.took}
	for _, s := range r.steps {
		if e := r.latest[s.ID.Value]; e != nil {
			e.spent = e.spent || record.Structured && fromEarlierPass(e.passes, f.passes)
			if !e.spent {
				lists = append(lists, e.Findings)
			}
		}
	}
	own, err := f.applyPolicy(ledger.Union(record.Findings))
	if err != nil {
		r.findings = ledger.Union(lists...)
		return nil, err
	}
	r.findings, err = f.applyPolicy(ledger.Union(lists...))
	standing, dropped := ledger.Order(r.findings)
	r.vars["findings"], r.vars["dropped"] = lang.Value(standing), lang.Value(dropped)

	standing, _ = ledger.Order(own)
	ledger.SortByID(standing)
	return standing, err
}

func fromEarlierPass(then, now []loopPass) bool {
	for i := range min(len(then), len(now)) {
		if then[i] != now[i] {
			return then[i].loop == now[i].loop
		}
	}
	return false
}

// applyPolicy drops the settled findings that the ignore file or drop-if matches.
func (f *Frame) applyPolicy(findings []schema.Finding) ([]schema.Finding, error) {
	dropIf := f.run.recipe.DropIf
	for i, finding := range findings {
		if reason, ignored := f.run.brief.Ignoring(finding); ignored {
			findings[i] = ledger.Ignore(finding, reason)
			continue
		}
		if dropIf.Source == "" {
			continue
		}
		matches, err := f.Matches(dropIf, finding)
		if err != nil {
			return findings, err
		}
		if matches {
			findings[i] = ledger.Ignore(finding, "the recipe's drop-if matches it: "+dropIf.Source)
		}
	}
	return findings, nil
}
