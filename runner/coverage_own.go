package runner

import (
	"cmp"
	"slices"
	"strings"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// version is a file as one subject has it. A step's own subject, such as a model's edit, can have another than the run's.
type version struct{ path, text string }

func versionsOf(s schema.Subject) map[string]version {
	versions := map[string]version{}
	for path, texts := range textsByPath(s) {
		versions[path] = version{path, strings.Join(texts, "\n")}
	}
	return versions
}

// noteOwnSubject records that reviewers were to see a step's own subject, even if its areas or the providers left it nobody to ask.
func (f *Frame) noteOwnSubject() {
	own := f.state.subject
	if f.state.askedNobody && !f.state.hadRoleOn {
		return // the recipe chose to show it to nobody
	}
	if f.state.askedNobody && f.step.reads || f.state.lackedReviewer && own != nil {
		f.run.shown.lacked = append(f.run.shown.lacked, cmp.Or(own, f.run.forReviewers()))
	}
	if own != nil && f.step.reads && !slices.Contains(f.run.shown.offered, own) {
		f.run.shown.offered = append(f.run.shown.offered, own)
	}
}

// coverVersions records the files of a step's own subject that an area's roles answered for, in parts or quoted in a prompt.
func (r *run) coverVersions(area *subject.Area, own *schema.Subject, jobs []*job, missed map[string]bool) {
	if r.shown.read == nil {
		r.shown.read = map[version]bool{}
	}
	source := r.shown.sources[own] // git quotes names there, and lines keep their endings
	whole := source != "" && slices.ContainsFunc(jobs, func(j *job) bool { return j.answer.Err == nil && strings.Contains(j.persona+"\n"+j.Prompt, source) })
	for path, v := range versionsOf(*r.shareOf(area, own)) {
		miss, sent := missed[path]
		if whole || sent && !miss || slices.ContainsFunc(jobs, func(j *job) bool { return j.answer.Err == nil && j.quotes(v) }) {
			r.shown.read[v] = true
			if !sent && (!slices.Contains(subject.Paths(r.Subject), path) || versionsOf(r.Subject)[path] == v) {
				r.shown.add(path, true)
			}
		}
	}
}

func (j *job) quotes(v version) bool {
	if j.Paths != nil {
		return false
	}
	text := j.persona + "\n" + j.Prompt
	return strings.Contains(text, v.path) && strings.Contains(text, strings.TrimSpace(v.text))
}

// answeredForAll reports whether jobs that were answered showed every part of a subject, in one of the ways that it was split.
func (r *run) answeredForAll(s *schema.Subject, jobs []*job) bool {
	unanswered := func(part subject.Part) bool {
		return !slices.ContainsFunc(jobs, func(j *job) bool {
			return j.answer.Err == nil && (strings.Contains(j.Subject, part.Text) || strings.Contains(j.Prompt, part.Text))
		})
	}
	for key, parts := range r.parts {
		if key.subject == s && len(parts) > 0 && !slices.ContainsFunc(parts, unanswered) {
			return true
		}
	}
	return false
}

// unread returns the files of a step's own subject that no reviewer has answered for as they are there.
func (r *run) unread(own *schema.Subject) map[string]version {
	versions, whole := versionsOf(*own), versionsOf(r.Subject)
	for path, v := range versions {
		if r.shown.read[v] || whole[path] == v && r.shown.files[path] {
			delete(versions, path)
		}
	}
	return versions
}

// unreadOfSteps returns a gap for each file of a step's own subject that fell between its areas, whose area was lost, or whose reviewers had no provider.
func (r *run) unreadOfSteps() (gaps []schema.Skip) {
	for _, own := range r.shown.subjects {
		if !slices.Contains(r.shown.lacked, own) && (!r.readByAreas() || !slices.Contains(r.shown.offered, own)) {
			continue
		}
		for path := range r.unread(own) {
			gaps = append(gaps, schema.Skip{Path: path, Reason: "no reviewer answered for it as a step's own subject has it", Gap: true})
		}
	}
	return gaps
}

// leftTextUnread reports whether a text had no reviewer for want of a seat, and no other reviewer was shown it.
func (r *run) leftTextUnread() bool {
	var jobs []*job
	for _, own := range r.shown.answered {
		jobs = append(jobs, own...)
	}
	return slices.ContainsFunc(r.shown.lacked, func(s *schema.Subject) bool {
		if s.Kind != schema.SubjectText {
			return false
		}
		for key := range r.parts {
			if key.subject.Kind == s.Kind && strings.Contains(key.subject.Text, strings.TrimSpace(s.Text)) && r.answeredForAll(key.subject, jobs) {
				return false
			}
		}
		return !slices.ContainsFunc(jobs, func(j *job) bool { return strings.Contains(j.Subject+j.persona+j.Prompt, strings.TrimSpace(s.Text)) })
	})
}

// lostAnArea reports whether a step's failed calls have left a file of an area unread.
func (f *Frame) lostAnArea() bool {
	r, own := f.run, f.state.subject
	return r.readByAreas() && slices.ContainsFunc(f.state.failed, func(j *job) bool {
		paths := j.Paths
		if paths == nil && f.step.reads {
			text := j.persona + "\n" + j.Prompt
			if own != nil && j.Subject != "" {
				text += "\n" + own.Text
			}
			paths = r.quotedIn(r.areas[j.Role], text)
		}
		if own != nil && f.step.reads {
			for path, v := range r.unread(own) {
				if slices.Contains(j.Paths, path) || j.quotes(v) {
					return true
				}
			}
		}
		return slices.ContainsFunc(paths, func(path string) bool { return !r.shown.files[path] })
	})
}
