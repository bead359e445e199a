package runner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// shown is the record of what reached reviewers. Coverage is decided from it alone.
type shown struct {
	// files holds each file that was put to a reviewer, and whether all of it was answered.
	files map[string]bool
	// subjects are those that steps reviewed in place of the run's.
	subjects []*schema.Subject
	// sources holds the texts that they were made from.
	sources map[*schema.Subject]string
	// offered holds the subjects that a step was to show to reviewers, and read the versions of their files that were answered for.
	offered []*schema.Subject
	read    map[version]bool
	// withheld is prose that an area kept from a judge, shortened what was too long for one, and weighed what one was shown.
	withheld, shortened, weighed []view
	// base64LeftOut is set once a prompt has had a note in place of base64.
	base64LeftOut bool
	// lackedReviewer is set if a step asked nobody because no provider suited its roles.
	lackedReviewer bool
	// silent holds the roles of each such step, by its id.
	silent map[string][]string
	// unanswered holds the answers of such steps, as they last ran, and what was worked out from them.
	unanswered map[stepMember]bool
	// verdictLacked is set if a rule needed one.
	verdictLacked bool
	// lacked holds the subjects of such steps, and of those whose roles all have untouched areas.
	lacked []*schema.Subject
	// answered holds the calls that got an answer, by area.
	answered map[string][]*job
}

func (s *shown) add(path string, answered bool) {
	if s.files == nil {
		s.files = map[string]bool{}
	}
	s.files[path] = s.files[path] || answered
}

// cover records which files these calls have reviewed. Each area's files are split in a way of their own.
func (f *Frame) cover(jobs []*job) {
	byArea := map[string][]*job{}
	for _, j := range jobs {
		f.run.shown.base64LeftOut = f.run.shown.base64LeftOut || subject.LeavesOutBase64(j.Subject+j.Prompt)
		if len(j.Paths) == 0 && !f.reviews() {
			continue
		}
		name := f.run.areas[j.Role].String()
		byArea[name] = append(byArea[name], j)
	}
	if f.run.shown.answered == nil {
		f.run.shown.answered = map[string][]*job{}
	}
	for name, own := range byArea {
		for _, j := range own {
			if j.answer.Err == nil {
				f.run.shown.answered[name] = append(f.run.shown.answered[name], j)
			}
		}
		f.coverArea(f.run.areas[own[0].Role], own)
	}
}

// reviews reports whether the step's calls cover what they quote. In a recipe with reviewers, a judge's never do.
// Another step's, such as a bounce's, do not stand in for an area's reviewer or for one that has no provider.
func (f *Frame) reviews() bool {
	r := f.run
	return f.step.reads || len(r.readers) == 0 || len(f.step.of) == 0 && !r.readByAreas() &&
		!slices.ContainsFunc(r.recipe.Roles, func(role schema.Role) bool {
			_, seated := r.seats[role.Name.Value]
			wanted, _ := r.wants(role) // seating has reported any error
			return wanted && !seated && slices.Contains(r.readers, role.Name.Value)
		})
}

// coverArea records the files whose every part some role of the area answered.
func (f *Frame) coverArea(area *subject.Area, jobs []*job) {
	r := f.run
	answered, missed := map[int]bool{}, map[string]bool{}
	for _, j := range jobs {
		answered[j.part] = answered[j.part] || j.answer.Err == nil
	}
	for _, j := range jobs {
		for _, path := range j.Paths {
			missed[path] = missed[path] || !answered[j.part]
		}
		if j.Paths == nil && j.answer.Err == nil {
			r.coverQuoted(area, j.Subject+"\n"+j.persona+"\n"+j.Prompt)
		} else if j.answer.Err == nil && f.state.subject != nil {
			r.coverQuoted(area, j.persona+"\n"+j.Prompt)
		}
	}
	if own := f.state.subject; own != nil {
		r.coverVersions(area, own, jobs, missed)
		// A step's own subject may hold only some of a file of the run's.
		whole := textsByPath(r.Subject)
		for _, skip := range r.Subject.Skipped {
			if r.recipe.Subject.Unread == schema.UnreadAny || skip.Gap {
				whole[skip.Path] = nil
			}
		}
		for path, text := range textsByPath(*own) {
			if all, shared := whole[path]; shared && !slices.Equal(text, all) {
				delete(missed, path)
			}
		}
		if r.answeredForAll(r.shareOf(area, own), r.shown.answered[area.String()]) {
			r.coverQuoted(area, own.Text)
		}
	}
	// The parts may have been answered in several steps, or shown with no paths, as to a writer or a judge.
	if share := r.shareOf(area, r.forReviewers()); r.answeredForAll(share, r.shown.answered[area.String()]) {
		for _, file := range share.Files {
			missed[file.Path] = false
		}
	}
	for path, miss := range missed {
		r.shown.add(path, !miss)
	}
}

// coverQuoted records the files of an area that a recipe has put, whole, into a text of its own.
func (r *run) coverQuoted(area *subject.Area, text string) {
	for _, path := range r.quotedIn(area, text) {
		r.shown.add(path, true)
	}
}

func (r *run) quotedIn(area *subject.Area, text string) (paths []string) {
	share := r.shareOf(area, &r.Subject)
	if !strings.Contains(text, strings.TrimSpace(r.subjectText)) && (area == nil || !strings.Contains(text, strings.TrimSpace(subject.Text(*share)))) {
		return nil
	}
	for _, file := range share.Files {
		// The words of a text do not hold the files that they name.
		if r.Subject.Kind != schema.SubjectText || strings.Contains(text, strings.TrimSpace(file.Text)) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// textsByPath has several texts for a file that a series of patches changes several times.
func textsByPath(s schema.Subject) map[string][]string {
	texts := map[string][]string{}
	for _, file := range s.Files {
		texts[file.Path] = append(texts[file.Path], file.Text)
	}
	return texts
}

// noteNobodyAsked records a step none of whose roles is seated, and why.
func (f *Frame) noteNobodyAsked(names schema.Names) {
	r, named := f.run, f.members(names)
	f.state.askedNobody, f.state.unasked = true, appendNew(f.state.unasked, named)
	for _, role := range r.recipe.Roles {
		if slices.Contains(named, role.Name.Value) {
			on, err := r.isOn(role)
			f.state.hadRoleOn = f.state.hadRoleOn || on || err != nil
			f.state.lackedReviewer = f.state.lackedReviewer || on && r.touches(role.Name.Value)
		}
	}
	onlyJudges := !f.step.reads && len(f.step.of) > 0 && len(r.readers) > 0
	r.shown.lackedReviewer = r.shown.lackedReviewer || f.state.lackedReviewer && !onlyJudges
}

// account lists every file as reviewed or skipped. A file that nobody saw is a gap, unless the
// steps ran to their end or to a stop and the recipe chose to ask no model at all.
func (r *run) account(stepsFinished bool) {
	coverage := &r.result.Coverage
	// A reviewer whose share has not changed makes no call, but had its say in the earlier review.
	askedEarlier := r.recalled != nil && r.recalled.Scope == schema.ScopeChanges &&
		slices.ContainsFunc(r.steps, func(s *planned) bool { return len(s.cast) > 0 && r.runs[s.ID.Value] > 0 })
	byChoice := stepsFinished && r.reviewCalls() == 0 && !askedEarlier && !r.shown.lackedReviewer
	skipped := r.skipsOf(&r.Subject)
	for _, own := range r.shown.subjects {
		skipped = append(skipped, r.skipsOf(own)...)
	}
	listed := map[string]bool{}
	for _, s := range append([]*schema.Subject{&r.Subject}, r.shown.subjects...) {
		for _, gap := range r.outsideAreas(*s) {
			skipped, listed[gap.Path] = append(skipped, gap), true
		}
		// A recipe may choose to show nobody a subject that it made. unreadOfSteps finds where that was no choice.
		gap := s == &r.Subject && !byChoice
		for _, file := range s.Files {
			if _, sent := r.shown.files[file.Path]; !sent && !listed[file.Path] {
				skipped = append(skipped, schema.Skip{Path: file.Path, Reason: "no step showed all of it to a reviewer", Gap: gap})
				listed[file.Path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.shown.files)) {
		if r.shown.files[path] {
			coverage.Reviewed = append(coverage.Reviewed, path)
		} else {
			skipped = append(skipped, schema.Skip{Path: path, Reason: "no reviewer answered for all of it", Gap: true})
		}
	}
	for _, gap := range r.unreadOfSteps() {
		coverage.Reviewed = slices.DeleteFunc(coverage.Reviewed, func(path string) bool { return path == gap.Path })
		skipped = slices.DeleteFunc(skipped, func(s schema.Skip) bool { return s.Path == gap.Path && !s.Gap })
		if !slices.ContainsFunc(skipped, func(s schema.Skip) bool { return s.Path == gap.Path }) {
			skipped = append(skipped, gap)
		}
	}
	r.withholdUnreached()
	if err := r.checkProseIsWeighed(); err != nil && stepsFinished {
		r.frame().Warn("%v", err)
	}
	slices.SortStableFunc(skipped, func(a, b schema.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	coverage.Skipped, coverage.Masked = slices.Compact(skipped), r.masks()
}

// skipsOf returns what a subject left out. With "unread: any" each is a gap, unless it is excluded.
func (r *run) skipsOf(s *schema.Subject) []schema.Skip {
	skips := slices.Clone(s.Skipped)
	if rules := r.recipe.Subject; rules.Unread == schema.UnreadAny {
		for i, skip := range skips {
			// The folders above a file outside the root do not exclude it.
			excluded := subject.ByRule(skip) || !filepath.IsAbs(skip.Path) && subject.Excluded(rules, skip.Path)
			skips[i].Gap = skip.Gap || !excluded
		}
	}
	return skips
}

// masks lists the placeholders in the files that were sent, and in the words of the run's subject and of diffs.
func (r *run) masks() []schema.Mask {
	carried := r.recalled != nil && r.recalled.Scope != schema.ScopeAll // earlier prompts count too
	if len(r.result.Calls) == 0 && !carried {
		return nil
	}
	var masks []schema.Mask
	for i, s := range append([]*schema.Subject{&r.Subject}, r.shown.subjects...) {
		for _, mask := range subject.Masks(*s, secret.HasPlaceholder) {
			_, sent := r.shown.files[mask.Path]
			if (sent || mask.Path == "" && (i == 0 || s.Kind == schema.SubjectDiff)) && (mask.Kind != schema.MaskBase64 || r.shown.base64LeftOut || carried) {
				masks = append(masks, mask)
			}
		}
	}
	order := func(a, b schema.Mask) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind), slices.Compare(a.Lines, b.Lines))
	}
	slices.SortFunc(masks, order)
	return slices.CompactFunc(masks, func(a, b schema.Mask) bool { return order(a, b) == 0 })
}

// checkWhole refuses to give a verdict on a review with a hole in it.
func (r *run) checkWhole() error {
	gaps := slices.DeleteFunc(slices.Clone(r.result.Coverage.Skipped), func(s schema.Skip) bool { return !s.Gap })
	switch {
	case r.blind:
		return r.resumable("the gate cannot pass: a role was lost in a step that states no quorum", "resume the run to try it again")
	case r.shown.lackedReviewer && r.reviewCalls() == 0:
		return errors.New("the gate cannot pass: nothing was reviewed, since no provider suits the roles; `prr doctor` shows what they need")
	case r.leftTextUnread():
		return errors.New("the gate cannot pass: a text went unreviewed, since its reviewers' areas are untouched, or no provider suits them; " +
			"add a reviewer with no paths, or see `prr doctor`")
	case len(gaps) > 0 && gaps[0].Reason == inNoArea:
		return fmt.Errorf("the gate cannot pass: %s went unreviewed, such as %s, which is %s; add it to a role's paths, or to subject.exclude",
			plaintext.Count(len(gaps), "file"), gaps[0].Path, inNoArea)
	case len(gaps) > 0:
		return fmt.Errorf("the gate cannot pass: %s went unreviewed, such as %s (%s); subject.exclude names files that need no review",
			plaintext.Count(len(gaps), "file"), gaps[0].Path, gaps[0].Reason)
	}
	if err := cmp.Or(r.checkProseIsWeighed(), r.checkStoppedLinters()); err != nil {
		return fmt.Errorf("the gate cannot pass: %w", err)
	}
	return nil
}
