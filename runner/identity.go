package runner

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/reply"
	"example.com/prr/schema"
)

func (f *Frame) code(ctx context.Context, s schema.Subject) memory.Code {
	code := memory.Code{Subject: s, Files: f.files(context.WithoutCancel(ctx), s), Screen: f.run.screen}
	if !f.run.Sandbox {
		code.Dir = f.run.Dir
	}
	return code
}

// matchIgnores notes which entries of the ignore file are at the places of some findings.
func (f *Frame) matchIgnores(ctx context.Context, s schema.Subject, findings []schema.Finding) (err error) {
	r := f.run
	if len(r.brief.Ignores) == 0 || len(findings) == 0 {
		return nil
	}
	var names []string
	for _, finding := range findings {
		names = append(names, finding.ID, finding.Fingerprint, finding.Title)
	}
	// The key takes no address, so that those of a step's later calls do not depend on the ignore file.
	key := "ignores/" + f.address + "#" + digest(names...)
	var matches map[string][]memory.Match
	if !r.recall(key, &matches) {
		if matches = f.code(ctx, s).Matches(ctx, findings, r.brief.Ignores); ctx.Err() == nil {
			err = r.remember(key, matches)
		}
	}
	for id, found := range matches {
		r.matches[id] = found
	}
	return err
}

// matchCarriedIgnores looks for the ignores of carried findings. Only a review of everything can have a
// new ignore file, so any other looks only where a finding's lines have been edited or have come back.
func (f *Frame) matchCarriedIgnores(ctx context.Context, findings []schema.Finding) error {
	r := f.run
	err := f.matchIgnores(ctx, r.Subject, slices.DeleteFunc(slices.Clone(findings), func(finding schema.Finding) bool {
		c := r.carried(finding.ID)
		edited, back := c.Ignore != "" && c.Edited, !c.Edited && r.asStored(c.ID).Edited
		return r.recalled.Scope != schema.ScopeAll && !edited && !back
	}))
	// A model may have told a finding from an entry before, and silence must not overrule that.
	for _, c := range r.recalled.Findings {
		for i, match := range r.matches[c.ID] {
			r.matches[c.ID][i].Holds = match.Holds && (!match.Ask || match.Ignore.Key() == c.Ignore)
		}
	}
	return err
}

// restoreIgnores keeps the ignore that a carried finding had, until its lines are edited.
func (r *run) restoreIgnores() {
	for _, c := range r.recalled.Findings {
		if i := slices.IndexFunc(r.brief.Ignores, func(i policy.Ignore) bool { return i.Key() == c.Ignore }); i >= 0 && !c.Edited {
			r.matches[c.ID] = []memory.Match{{Ignore: r.brief.Ignores[i], Holds: true}}
		}
	}
}

// ignoring returns the entry that covers a finding at its severity.
func (r *run) ignoring(f schema.Finding) (policy.Ignore, bool) {
	for _, match := range r.matches[f.ID] {
		if match.Holds && f.Severity.Rank() <= match.Ignore.Severity.Rank() {
			return match.Ignore, true
		}
	}
	return policy.Ignore{}, false
}

// askAboutIgnores has a model say whether findings that are worded differently from the ignores at their places are those.
func (r *run) askAboutIgnores(ctx context.Context) error {
	if len(r.matches) == 0 {
		return nil
	}
	var pairs []memory.Pair
	// An ignore has no id, so it borrows one that no finding has yet.
	ids, asked := map[policy.Ignore]string{}, map[[2]string]*memory.Match{}
	var findings []schema.Finding
	for _, f := range r.ledger.Unmerged() {
		findings = append(findings, *f)
	}
	ledger.SortByID(findings)
	for _, f := range findings {
		pair, matches := memory.Pair{New: f}, r.matches[f.ID]
		certain := slices.ContainsFunc(matches, func(m memory.Match) bool { return m.Holds && !m.Ask && f.Rank <= m.Ignore.Severity.Rank() })
		for i, match := range matches {
			if match.Ask && !certain && !f.Status.Dropped() && f.Rank <= match.Ignore.Severity.Rank() {
				if ids[match.Ignore] == "" {
					ids[match.Ignore] = ledger.ID(r.ledger.Count() + len(ids) + 1)
				}
				known := match.Ignore.Finding()
				known.ID, known.Line = ids[match.Ignore], 0
				if known.Detail == "" {
					known.Detail = "It was ignored with this reason: " + match.Ignore.Reason
				}
				pair.Known, asked[[2]string{f.ID, known.ID}], matches[i].Ask = append(pair.Known, known), &matches[i], false
			}
		}
		if len(pair.Known) > 0 {
			pairs = append(pairs, pair)
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	same, err := r.compare(ctx, pairs)
	for _, pair := range pairs {
		for _, known := range pair.Known {
			if id, answered := same[pair.New.ID]; answered {
				asked[[2]string{pair.New.ID, known.ID}].Holds = id == known.ID
			}
		}
	}
	r.published = -1 // the log is the same, but what it adds up to is not
	return errors.Join(err, r.frame().publish())
}

// recognize merges the findings that repeat carried ones into those, so that each fault keeps one id.
// ended is what ended the steps. The error is nil unless it must take that one's place.
func (r *run) recognize(ctx context.Context, ended error) error {
	if r.recalled == nil {
		return nil
	}
	all, unmerged := r.ledger.Findings(), r.ledger.Unmerged()
	view := r.ledger.View(memory.SameFaultStep, memoryAddress+memory.SameFaultStep)
	var pairs, unasked []memory.Pair
	for _, f := range all {
		// A linter has matched its own findings, and one that joined another's would lose its tool.
		if r.carried(f.ID) != nil || f.Status.Dropped() || f.Tool != "" {
			continue
		}
		pair := memory.Pair{New: f}
		for _, known := range all {
			c := r.carried(known.ID)
			if c == nil || !memory.MayRepeat(f, known) {
				continue
			}
			// A waiver covers the whole group, so each member must be at its place, and it must still have one.
			elsewhere := func(member schema.Finding) bool {
				return !memory.MayRepeat(member, known) || c.Edited && known.Line == 0
			}
			if !memory.Excused(known) || !slices.ContainsFunc(membersThatCount(f, unmerged), elsewhere) {
				pair.Known = append(pair.Known, known)
			}
		}
		if known, found := r.sameByTitle(pair); found {
			view.Recognize(f, known)
		} else if len(pair.Known) > 0 {
			pairs = append(pairs, pair)
		}
	}
	_, paused := errors.AsType[*pause](ended)
	for _, pair := range pairs {
		if _, asked := r.sameAs[pair.New.ID]; !asked && !paused && ctx.Err() == nil {
			unasked, r.sameAs[pair.New.ID] = append(unasked, pair), ""
		}
	}
	same, err := r.compare(ctx, unasked)
	maps.Copy(r.sameAs, same)
	for _, pair := range pairs {
		if i := slices.IndexFunc(pair.Known, func(known schema.Finding) bool { return known.ID == r.sameAs[pair.New.ID] }); i >= 0 {
			view.Recognize(pair.New, pair.Known[i])
		}
	}
	err = errors.Join(err, r.frame().publish())
	if _, stopped := errors.AsType[*Stop](ended); ended != nil && !stopped {
		return nil
	}
	return err
}

// sameByTitle returns the known finding that a new one repeats beyond doubt, preferring one whose lines are intact.
// Where an excused finding's lines are gone, other code may have taken their place, so a title is not enough.
func (r *run) sameByTitle(pair memory.Pair) (same schema.Finding, found bool) {
	for _, known := range pair.Known {
		switch edited := r.carried(known.ID).Edited; {
		case !memory.SameTitle(pair.New, known) || edited && memory.Excused(known):
		case !edited && known.Line > 0:
			return known, true
		case !found:
			same, found = known, true
		}
	}
	return same, found
}

// withRepeatsMatched reaches a verdict in mid-run, with each repeat of a carried finding counted as that finding.
// It then takes the matches back, since a later step may yet raise, lower or dismiss a repeat.
func (f *Frame) withRepeatsMatched(ctx context.Context, decide func() error) error {
	r := f.run
	if r.recalled == nil {
		return decide()
	}
	log, steps := r.ledger, f.vars()["steps"]
	for _, s := range f.plan().steps {
		if !s.adopted { // showCarried changes these in place
			setMember(f.vars(), "steps", s.ID.Value, maps.Clone(f.valueOf(s.ID.Value)))
		}
	}
	err := r.recognize(ctx, nil)
	if f.showCarried(); err == nil {
		err = decide()
	}
	r.ledger, f.vars()["steps"], r.published = log, steps, -1
	return errors.Join(err, f.publish())
}

// Decide calls decide. In a step that may fail the run, its expressions count a repeat of an earlier review's finding as that finding.
func (f *Frame) Decide(ctx context.Context, decide func() error) error {
	if !f.step.mayFail {
		return decide()
	}
	return f.withRepeatsMatched(ctx, decide)
}

// isWanted evaluates a step's if.
func (f *Frame) isWanted(ctx context.Context) (wanted bool, err error) {
	err = f.Decide(ctx, func() (err error) {
		wanted, err = f.holds(f.step.If)
		return err
	})
	return wanted, err
}

// compare returns, for each new finding that a model answered for, the known one that it repeats, or "".
func (r *run) compare(ctx context.Context, pairs []memory.Pair) (map[string]string, error) {
	f := r.memoryFrame(memory.SameFaultStep)
	var dockets []docket
	var ids []string
	for _, pair := range pairs {
		dockets, ids = r.addToDocket(dockets, pair.New, pair.Question()), append(ids, pair.New.ID)
	}
	var asked []question
	for _, d := range dockets {
		// The question is optional, so a script need not foresee it.
		if r.Script != nil {
			if _, err := r.Script.Reply(f.Step(), d.role, r.asked[[2]string{f.Step(), d.role}], false); errors.Is(err, ErrNoReply) {
				continue
			}
		}
		_, room := f.Room(d.role)
		asked = append(asked, d.questions(room)...)
	}
	if len(asked) == 0 {
		return nil, nil
	}
	err := f.put(ctx, asked, reply.Same, r.recipe.Memory.SameFault, memory.Wording().SameFault)
	same := map[string]string{}
	for _, q := range asked {
		for _, said := range q.responses {
			known := pairs[slices.Index(ids, said.ID)].Known
			if said.SameAs == "" && len(known) == 1 {
				said.SameAs = known[0].ID
			}
			if earlier, repeated := same[said.ID]; said.Stance != schema.Duplicate || repeated && earlier != said.SameAs {
				said.SameAs = ""
			}
			same[said.ID] = said.SameAs
		}
	}
	return same, err
}
