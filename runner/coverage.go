package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// cover notes which files these calls have reviewed: those whose every part some role answered.
func (f *Frame) cover(jobs []*job) {
	r := f.run
	answered, missed := map[int]bool{}, map[string]bool{}
	for _, j := range jobs {
		answered[j.part] = answered[j.part] || j.answer.Err == nil
	}
	for _, j := range jobs {
		for _, path := range j.Paths {
			missed[path] = missed[path] || !answered[j.part]
		}
	}
	if own := f.state.subject; own != nil {
		// A step's own subject may hold only some of a file of the run's.
		texts := map[string]string{}
		for _, file := range r.Subject.Files {
			texts[file.Path] = file.Text
		}
		for _, file := range own.Files {
			if text, shared := texts[file.Path]; shared && text != file.Text {
				delete(missed, file.Path)
			}
		}
	}
	for path, miss := range missed {
		r.reviewed[path] = r.reviewed[path] || !miss
	}
	// A recipe can also put the whole subject into a prompt of its own.
	whole := strings.TrimSpace(r.subjectText)
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.answer.Err == nil && j.Paths == nil && strings.Contains(j.Prompt, whole) }) {
		for _, file := range r.Subject.Files {
			r.reviewed[file.Path] = true
		}
	}
}

// account lists every file as reviewed or skipped. If the recipe chose to stop, or to ask no
// model at all, the files that nobody saw are no gap.
func (r *run) account(byChoice bool) {
	skipped := slices.Concat(r.Subject.Skipped, r.result.Coverage.Skipped)
	for _, file := range r.Subject.Files {
		if _, sent := r.reviewed[file.Path]; !sent {
			skipped = append(skipped, schema.Skip{Path: file.Path, Reason: "no step showed all of it to a reviewer", Gap: !byChoice})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.reviewed)) {
		if r.reviewed[path] {
			r.result.Coverage.Reviewed = append(r.result.Coverage.Reviewed, path)
		} else {
			skipped = append(skipped, schema.Skip{Path: path, Reason: "no reviewer answered for all of it", Gap: true})
		}
	}
	slices.SortStableFunc(skipped, func(a, b schema.Skip) int { return cmp.Compare(a.Path, b.Path) })
	r.result.Coverage.Skipped = slices.Compact(skipped)
}
