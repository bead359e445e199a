package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// Hears reports whether the area's roles may be shown a turn. Prose cannot be cut down to
// an area, so they get it only from a role that was shown no file of another.
// A step with no subject may have quoted any of the run's.
func (a Area) Hears(turn schema.Turn) bool {
	r, about := a.Frame.run, a.whole
	if e := r.latest[turn.Step]; e != nil {
		if turn.Role = cmp.Or(turn.Role, e.Judge); turn.Step != a.Frame.Step() {
			about = e.Subject
		}
	}
	theirs := r.shareOf(r.areas[turn.Role], cmp.Or(about, &r.Subject))
	return turn.Role == "" || len(r.shareOf(a.files, theirs).Files) == len(theirs.Files)
}

// view is what a role said in prose in a step.
type view struct{ step, role, text string }

func viewOf(turn schema.Turn) view { return view{turn.Step, turn.Role, turn.Text} }

func (r *run) isProse(turn schema.Turn) bool {
	e := r.latest[turn.Step]
	return turn.Role != "" && e != nil && e.Prose
}

// Shortened records that a judge was shown only the start of some turns, and reports whether any is prose.
// Until a judge reads all of that, a gate cannot pass.
func (f *Frame) Shortened(turns []schema.Turn) (prose bool) {
	for _, turn := range turns {
		if f.run.isProse(turn) {
			f.run.shown.shortened, prose = append(f.run.shown.shortened, viewOf(turn)), true
		}
	}
	return prose
}

// Weighed records which turns of a record a judge drew findings from, and reports whether its area kept some prose from it.
// by names the step's judges. Prose that areas, or the lack of a provider, keep from every judge keeps a gate from passing.
func (f *Frame) Weighed(by schema.Names, record Record, heard []schema.Turn) (withheld bool) {
	r := f.run
	mayMiss := f.state.lackedReviewer || slices.ContainsFunc(f.members(by), func(role string) bool { return r.areas[role] != nil })
	for _, turn := range heard {
		r.shown.weighed = append(r.shown.weighed, viewOf(turn))
	}
	for _, turn := range record.Turns {
		if mayMiss && record.Prose && r.isProse(turn) && !slices.Contains(r.shown.weighed, viewOf(turn)) {
			r.shown.withheld, withheld = append(r.shown.withheld, viewOf(turn)), true
		}
	}
	return withheld
}

// withholdUnreached records the prose that was meant for an area's judge whom the run did not reach.
func (r *run) withholdUnreached() {
	for _, s := range r.steps {
		prefix := strings.ReplaceAll(s.prefix(), ".", "_")
		if s.raises && slices.ContainsFunc(s.cast, func(role string) bool { return r.areas[prefix+role] != nil }) {
			r.withholdFrom(s, map[*planned]bool{})
		}
	}
}

// withholdFrom records the prose in a step's of, and in that of the steps that would have handed it on.
func (r *run) withholdFrom(s *planned, seen map[*planned]bool) {
	if s.reads || seen[s] {
		return
	}
	seen[s] = true
	for _, name := range s.of {
		id := s.prefix() + name
		e, in := r.latest[id], r.latestOf(strings.TrimSuffix(s.prefix(), "."))
		if e == nil || !r.past[id] || in != nil && !in.past[id] { // the run goes past a used recipe that has stopped
			r.withholdFrom(r.byID[id], seen)
		}
		if e != nil && e.Prose {
			for _, turn := range slices.DeleteFunc(slices.Clone(e.Turns), func(turn schema.Turn) bool { return !r.isProse(turn) }) {
				r.shown.withheld = append(r.shown.withheld, viewOf(turn))
			}
		}
	}
}

// prefix is what the ids of the steps in its recipe start with.
func (s *planned) prefix() string { return s.ID.Value[:strings.LastIndex(s.ID.Value, ".")+1] }

// checkProseIsWeighed names prose that no judge has read whole, so that its points never became findings.
func (r *run) checkProseIsWeighed() error {
	for _, v := range r.shown.shortened {
		if !slices.Contains(r.shown.weighed, v) {
			return fmt.Errorf("no judge was shown all that %s said in step %s, since it is too long; give that step reply: findings", v.role, v.step)
		}
	}
	for _, v := range r.shown.withheld {
		if !slices.Contains(r.shown.weighed, v) {
			return fmt.Errorf("no judge was shown what %s said in step %s, since it may be about files outside their paths, they were skipped or no provider suits them; "+
				"give that step reply: findings, or add a judge with a provider and no paths", v.role, v.step)
		}
	}
	return nil
}
