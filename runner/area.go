package runner

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// Area is some of a step's roles that have the same paths. Roles with no paths are an Area too, which holds everything.
type Area struct {
	Roles []string
	// Name is the same for equal paths, and empty for none.
	Name string
	// Frame is the step's, except that its expressions and templates see only the area's files as the subject.
	Frame *Frame
	// Subject is as much of the step's subject as the roles are shown. It is nil if that is nothing.
	Subject *schema.Subject
	// Idle says that the step's subject has none of the area's files.
	Idle bool

	files *subject.Area
	// whole is the step's subject.
	whole *schema.Subject
}

// Areas groups seated roles by their paths, in order, and gives each group its share of a subject, which may be nil.
func (f *Frame) Areas(s *schema.Subject, roles ...string) []Area {
	var areas []Area
	for _, role := range roles {
		files := f.run.areas[role]
		if s != nil && !slices.Contains(f.state.narrowed, role) && files.Narrows(*s) {
			f.state.narrowed = append(f.state.narrowed, role)
		}
		if i := slices.IndexFunc(areas, func(a Area) bool { return a.Name == files.String() }); i >= 0 {
			areas[i].Roles = append(areas[i].Roles, role)
			continue
		}
		share := f.run.shareOf(files, s)
		area := Area{Roles: []string{role}, Name: files.String(), Frame: f.within(files), Subject: share, files: files, whole: s}
		if area.Idle = isIdle(share, s); area.Idle {
			area.Subject = nil
		}
		areas = append(areas, area)
	}
	return areas
}

// Area returns the Area of one role.
func (f *Frame) Area(s *schema.Subject, role string) Area { return f.Areas(s, role)[0] }

// Keep returns the findings that are the area's business.
func (a Area) Keep(findings []schema.Finding) []schema.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(finding schema.Finding) bool { return !a.holds(finding) })
}

// holds reports whether a finding is about one of the area's files, or a role of the area raised it.
// One that names no file is otherwise held only by an area that has the whole subject.
func (a Area) holds(finding schema.Finding) bool {
	r := a.Frame.run
	if slices.ContainsFunc(finding.RaisedBy, func(role string) bool { return r.areas[role].String() == a.Name }) {
		return true
	}
	if finding.File == "" {
		return len(r.shareOf(a.files, &r.Subject).Files) == len(r.Subject.Files)
	}
	return a.files.Holds(finding.File)
}

// Quorum lowers a quorum to the number of the named roles that a subject concerns, if it leaves the areas of some untouched.
func (f *Frame) Quorum(stated int, names schema.Names, s *schema.Subject) int {
	r, named := f.run, f.members(names)
	concerned := slices.DeleteFunc(slices.Clone(named), func(role string) bool { return !r.touches(role) || isIdle(r.shareOf(r.areas[role], s), s) })
	if len(concerned) == len(named) {
		return stated
	}
	for _, role := range r.recipe.Roles {
		if wanted, _ := r.wants(role); !wanted || f.leavesOut(role.Name.Value) { // seating has reported any error
			concerned = slices.DeleteFunc(concerned, func(name string) bool { return name == role.Name.Value })
		}
	}
	return min(stated, len(concerned))
}

// isIdle reports whether an area's share of a subject leaves nothing to review. The words of a text belong to every area.
func isIdle(share, whole *schema.Subject) bool {
	return share != whole && len(share.Files) == 0 && share.Kind != schema.SubjectText
}

type shareKey struct {
	area    string
	subject *schema.Subject
}

// shareOf returns an area's files of a subject, and the same pointer each time, so that it is split once.
func (r *run) shareOf(area *subject.Area, s *schema.Subject) *schema.Subject {
	if area == nil || s == nil {
		return s
	}
	key := shareKey{area.String(), s}
	if r.shares[key] == nil {
		r.shares[key] = new(area.Of(*s))
	}
	return r.shares[key]
}

// within returns a Frame whose variable "subject" holds only an area's files.
func (f *Frame) within(area *subject.Area) *Frame {
	if area == nil || f.run.unknown != nil {
		return f
	}
	r, whole := f.run, &f.run.Subject
	if f.in != nil && f.in.own != nil {
		whole = f.in.own
	}
	share := r.shareOf(area, whole)
	if r.shareValues[share] == nil {
		r.shareValues[share] = r.subjectValue(*share, subject.Text(*share))
	}
	return f.With("subject", r.shareValues[share])
}

// areasOf returns each role's area, which is nil if it has no paths.
func (p *Plan) areasOf(change schema.Subject) map[string]*subject.Area {
	areas := map[string]*subject.Area{}
	for _, role := range p.recipe.Roles {
		areas[role.Name.Value] = subject.NewArea(role.Paths, change)
	}
	return areas
}

// touches reports whether a role's area has something to review or to recheck, which may be a change that was undone since the previous review.
func (r *run) touches(role string) bool {
	area := r.areas[role]
	return r.unknown != nil || area.Touches(r.Subject) || r.recalled != nil && area.Touches(r.recalled.Changes) ||
		slices.ContainsFunc(r.toRecheck(), func(c memory.Carried) bool { return area.Holds(c.Finding().File) })
}

// readByAreas reports whether a role that reviews has paths.
func (r *run) readByAreas() bool {
	return slices.ContainsFunc(r.readers, func(role string) bool { return r.areas[role] != nil })
}

var errTextInNoArea = errors.New("no role would read this text: each reviews only its paths, and the text names no file there; " +
	"review a change or files, or use another recipe")

// checkTextIsRead refuses a text that falls between the areas. It has no file to be named as a gap.
func (r *run) checkTextIsRead() error {
	wanted := slices.ContainsFunc(r.recipe.Roles, func(role schema.Role) bool {
		wanted, _ := r.wants(role) // seating has reported any error
		return wanted && slices.Contains(r.readers, role.Name.Value)
	})
	if r.Subject.Kind == schema.SubjectText && !wanted && slices.ContainsFunc(r.readers, func(role string) bool { return !r.touches(role) }) {
		return errTextInNoArea
	}
	return nil
}

const inNoArea = "in no seated role's area"

// outsideAreas returns a gap for each file of a subject that no reviewer has had, and that is in no seated reviewer's area.
func (r *run) outsideAreas(s schema.Subject) (gaps []schema.Skip) {
	if r.noReviewers() || !r.readByAreas() {
		return nil
	}
	for _, file := range s.Files {
		if _, sent := r.shown.files[file.Path]; sent {
			continue
		}
		holders := slices.DeleteFunc(slices.Clone(r.readers), func(role string) bool {
			return !r.areas[role].Touches(schema.Subject{Files: []schema.File{file}})
		})
		if slices.ContainsFunc(holders, func(role string) bool { _, seated := r.seats[role]; return seated }) {
			continue
		}
		reason := inNoArea
		if i := slices.IndexFunc(holders, func(role string) bool { return r.areas[role] != nil }); i >= 0 {
			reason = "in the area of " + holders[i] + ", which has no seat"
		}
		gaps = append(gaps, schema.Skip{Path: file.Path, Reason: reason, Gap: true})
	}
	return gaps
}

// windowsSeparator matches a backslash that does not escape a bracket or a brace.
var windowsSeparator = regexp.MustCompile(`\\([^][{}]|$)`)

func (p *Plan) checkPaths(role schema.Role) {
	if role.Paths != nil && len(role.Paths) == 0 {
		p.errorf(role.Name.Pos, "role %q has an empty list of paths; name some, or remove paths and it reviews every file", role.Name.Value)
	}
	for _, glob := range role.Paths {
		switch pattern := subject.AreaPattern(glob.Value); {
		case strings.HasPrefix(pattern, "!"):
			p.errorf(glob.Pos, `paths cannot leave files out with "!"; list what the role reviews, or put the files in subject.exclude`)
		case strings.TrimSpace(glob.Value) == "" || !fs.ValidPath(pattern):
			p.errorf(glob.Pos, "%q is no path in the repository; give one from its top, such as web or db/**/*.sql", glob.Value)
		case strings.Contains(pattern, ", "):
			p.errorf(glob.Pos, "%q is read as one path; write several as a list, such as [web, docs]", glob.Value)
		case windowsSeparator.MatchString(pattern):
			p.errorf(glob.Pos, "write %s with / between its folders", glob.Value)
		case !doublestar.ValidatePattern(pattern):
			p.errorf(glob.Pos, "%q is not a valid glob; check its brackets and braces", glob.Value)
		}
	}
}
