package runner

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// stepRecord is the Record of one run of a step. Its findings are in the log, and view says which.
type stepRecord struct {
	Record
	// step and loop are those of its Frame.
	step, loop string
	view       *ledger.View
	// took holds the records that it was made from, and given those of them that it did not merely know.
	took, given []*stepRecord
	// panels holds the records that its roles first came from, each with a quorum of its own.
	panels []*stepRecord
	// reviewed says that the step looked for findings to the end, and did not only argue over those it took.
	reviewed bool
	// lost says that a role was lost in the step, or in one that it took.
	lost bool
	// mixed says that some of its prose is about another subject than its own.
	mixed bool
	// redoneBy is set once later passes have reviewed again all that the record rests on, and holds their records.
	redoneBy []*stepRecord
	// replaced says that its own step is one that has.
	replaced bool
}

func (e *stepRecord) current() bool { return e.redoneBy == nil }

// addTo gives a view the record's findings. An outdated review does not bring back the replaced ones that it only knew.
func (e *stepRecord) addTo(view *ledger.View) {
	if e.current() || len(e.given) > 0 {
		view.Join(e.view)
	} else {
		view.JoinCurrent(e.view)
	}
}

// tookProseBeyond reports whether the step took prose about anything but a subject.
func (f *Frame) tookProseBeyond(s *schema.Subject) bool {
	return slices.ContainsFunc(f.state.took, func(e *stepRecord) bool {
		return e.Prose && (e.mixed || e.Subject != nil && !reflect.DeepEqual(e.Subject, s))
	})
}

// Take returns the joint record of earlier steps. A step that kept no record gives its result as one Turn.
func (f *Frame) Take(of schema.Names) Record {
	var joint Record
	var own *schema.Subject
	// What the step itself said in the pass before is the oldest.
	if e := f.run.latest[f.Step()]; e != nil && slices.Contains(of.Strings(), f.name()) {
		joint.Turns = slices.Clone(e.Turns)
	}
	for _, name := range of {
		e := f.run.latest[f.in.stepID(name.Value)]
		if e == nil {
			joint.Turns = append(joint.Turns, f.resultAsTurn(name.Value)...)
			continue
		}
		f.state.took = append(f.state.took, e)
		e.addTo(f.state.view)
		if e.step == f.Step() {
			own = e.Subject // from the pass before, so any other is newer
		} else {
			joint.Subject = cmp.Or(joint.Subject, e.Subject)
		}
		joint.add(e.Record)
	}
	joint.Subject, joint.Findings, joint.Heard = cmp.Or(joint.Subject, own), f.Findings(), f.state.view.Heard()
	return joint
}

// add joins the reviewers of another record, and what they said.
func (r *Record) add(other Record) {
	r.Quorum = max(r.Quorum, other.Quorum)
	r.Structured, r.Prose = r.Structured || other.Structured, r.Prose || other.Prose
	r.Roles, r.Turns = appendNew(r.Roles, other.Roles), appendNew(r.Turns, other.Turns)
	r.Weighed = appendNew(r.Weighed, other.Weighed)
}

// Know adds the findings of earlier steps to the step's own, for a step that then reviews with roles
// of its own. If the step names itself, its findings build up over a loop's passes, and the Record
// is that of its last pass. What a later pass has reviewed again is left out, and so is
// what the step built on that before its loop started anew.
func (f *Frame) Know(steps schema.Names) (last Record) {
	for _, name := range steps {
		e := f.run.latest[f.in.stepID(name.Value)]
		if e == nil || !e.current() && (e.step != f.Step() || e.loop != f.loop) {
			continue
		}
		f.state.knew = append(f.state.knew, e)
		e.addTo(f.state.view)
		if e.step == f.Step() {
			last = e.Record
		}
	}
	return last
}

func appendNew[T any](items, more []T) []T {
	known := slices.Clip(items)
	for _, item := range more {
		if !slices.ContainsFunc(known, func(other T) bool { return reflect.DeepEqual(item, other) }) {
			items = append(items, item)
		}
	}
	return items
}

func (f *Frame) resultAsTurn(id string) []schema.Turn {
	if !f.hasRun(id) {
		return nil
	}
	var parts []string
	for _, member := range f.run.byID[f.in.stepID(id)].result.Members {
		if v := f.valueOf(id)[member.Name]; v != "" && member.Name != "ran" {
			parts = append(parts, fmt.Sprintf("%s: %v", member.Name, v))
		}
	}
	slices.SortStableFunc(parts, func(a, b string) int { return len(a) - len(b) }) // a cut keeps the start
	return []schema.Turn{{Step: f.in.stepID(id), Text: prompt.Join(parts...)}}
}

// setLatest makes a record the one that later steps take from this step.
func (f *Frame) setLatest(record Record) *stepRecord {
	e := &stepRecord{Record: record, step: f.Step(), loop: f.loop, view: f.state.view, took: f.state.took, given: f.state.took, lost: f.state.lost}
	e.mixed = f.tookProseBeyond(record.Subject)
	for _, taken := range e.took {
		e.lost = e.lost || taken.lost
		e.panels = union(e.panels, taken.panels)
	}
	if len(e.took) == 0 {
		e.panels = []*stepRecord{e}
	}
	e.took = slices.Concat(e.took, f.state.knew)
	f.run.latest[e.step] = e
	return e
}

// keep enters a step's record. finished says that the step ran, and ran to its end.
func (f *Frame) keep(output Output, finished bool) {
	record := *output.Record
	f.state.view.Adopt(record.Findings, record.Heard, f.run.screen.Text)
	var earlier []string
	latest := f.setLatest(record)
	askedNobody := f.step.reads && len(record.Roles) == 0
	if latest.reviewed = finished && !askedNobody && f.step.used == nil && record.Structured && (len(f.state.took) == 0 || output.Summary != nil); latest.reviewed {
		earlier = f.outdate(latest)
	}
	f.state.view.Supersede(earlier)
	f.run.records = append(f.run.records, latest)
	sources := slices.Clone(f.state.took)
	for _, e := range f.state.took {
		if f.run.byID[e.step].used != nil {
			sources = append(sources, f.run.raisersIn(e.took)...)
			sources = union(sources, slices.DeleteFunc(slices.Clone(e.took), func(inner *stepRecord) bool { return !e.Prose || !inner.Prose }))
		}
	}
	for _, e := range sources {
		if finished && f.step.used == nil && e.step != f.Step() && e.Subject != nil && !reflect.DeepEqual(e.Subject, record.Subject) {
			f.Warn("step %s went without the subject of step %s, since it is shown only the first subject in its of", f.Step(), e.step)
		}
	}
}

// outdate marks the step's records of earlier passes, and the records made from those alone.
// It returns the ids of their findings, except those whose authors may not have been heard again.
func (f *Frame) outdate(latest *stepRecord) (ids []string) {
	// A judge of the same findings as before has not reviewed again. One that draws them from prose has.
	fromProse := slices.ContainsFunc(f.state.took, func(taken *stepRecord) bool { return taken.Prose })
	// A review that only knew an outdated one holds its stale findings, but has not been made again itself.
	marked, standing := map[*stepRecord]bool{}, map[*stepRecord]bool{}
	for _, e := range f.run.records {
		// Prose is never outdated, so a used recipe that has weighed its own rests on the other records.
		holds := func(taken *stepRecord) bool {
			return taken.current() && (taken.Structured || e.Prose || f.run.byID[e.step].used == nil)
		}
		unrepeated := func(panel *stepRecord) bool {
			return panel != e && panel.reviewed && !panel.replaced && !f.run.isLinter(panel.step)
		}
		switch {
		case e.step == f.Step() && e.reviewed && (fromProse || !slices.Equal(e.panels, latest.panels) && !slices.ContainsFunc(e.panels, unrepeated)):
			e.redoneBy, e.replaced = []*stepRecord{latest}, true
		case e.replaced && len(e.given) == 0:
			continue // what is left of a review is for its own step to replace
		case slices.ContainsFunc(e.took, func(taken *stepRecord) bool { return marked[taken] }) && !slices.ContainsFunc(e.took, holds):
			e.redoneBy = nil
			for _, taken := range e.took {
				e.redoneBy = union(e.redoneBy, taken.redoneBy)
			}
			standing[e] = slices.ContainsFunc(e.panels, func(panel *stepRecord) bool { return panel.reviewed && !panel.replaced })
		default:
			continue
		}
		marked[e] = true
		for _, finding := range e.view.Raised() {
			if !standing[e] && !slices.ContainsFunc(finding.RaisedBy, e.unheard) {
				ids = append(ids, finding.ID)
			}
		}
	}
	return ids
}

// unheard reports whether the later passes went without a role, and this one is not among those that answered.
// A judge never is, since what it added may have come from the role that is missing.
func (e *stepRecord) unheard(role string) bool {
	missing := func(role string) bool {
		return !slices.ContainsFunc(e.redoneBy, func(later *stepRecord) bool { return slices.Contains(later.Roles, role) })
	}
	partial := slices.ContainsFunc(e.Roles, missing) || slices.ContainsFunc(e.redoneBy, func(later *stepRecord) bool { return later.lost })
	return partial && (role == e.Judge || missing(role))
}

func union(records, more []*stepRecord) []*stepRecord {
	for _, e := range more {
		if !slices.Contains(records, e) {
			records = append(records, e)
		}
	}
	return records
}
