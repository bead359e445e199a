package runner

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// loadBrief gets the context and the ignore list.
func (s *setup) loadBrief() (err error) {
	if s.Earlier != nil {
		s.brief = s.Earlier.Brief
		return nil
	}
	files := s.Policy
	if files == nil {
		root, err := os.OpenRoot(s.Dir)
		if err != nil {
			return err
		}
		defer root.Close()
		files = root.FS()
	}
	files = library.WithShared(files, s.recipe)
	if s.brief, err = s.readBrief(files, s.recipe.Context, s.Subject); err == nil {
		s.loadRoleBriefs(files)
	}
	return err
}

// loadRoleBriefs reads the context of untouched areas too, so that the policy's digest does not depend on the subject.
func (s *setup) loadRoleBriefs(files fs.FS) {
	s.briefErrors = map[string]error{}
	for _, role := range s.recipe.Roles {
		if len(role.Paths)+len(role.Context) == 0 {
			continue
		}
		own, err := s.readBrief(files, slices.Concat(s.recipe.Context, role.Context), subject.NewArea(role.Paths, s.Subject).Of(s.Subject))
		s.briefErrors[role.Name.Value] = err
		s.brief.Roles = append(s.brief.Roles, policy.RoleBrief{Role: role.Name.Value, Documents: own.Documents})
		s.brief.Warnings = appendNew(s.brief.Warnings, own.Warnings)
	}
}

func (s *setup) readBrief(files fs.FS, context schema.Names, about schema.Subject) (policy.Brief, error) {
	brief, err := policy.LoadBrief(files, context, subject.Places(about), subject.Text(about), s.Started)
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		return brief, yamlfile.Annotate(problems, s.recipe.Files)
	}
	return brief, err
}

// wordContexts writes the part of each seated role's prompts that comes before the subject.
func (s *setup) wordContexts() {
	s.contexts = map[string]string{}
	for _, seat := range s.seated {
		area := subject.NewArea(seat.Part.Paths, s.Subject)
		brief := s.brief.For(seat.Role)
		brief.Ignores = slices.DeleteFunc(slices.Clone(brief.Ignores), func(i policy.Ignore) bool { return i.File != "" && !area.Holds(i.File) })
		s.screen.Value(&brief.Ignores) // before they are cut, which could leave half a secret
		s.contexts[seat.Role] = prompt.Join(s.wordBrief(brief), s.wordIntent(brief))
	}
}

// wordBrief words the context and the ignore list for prompts.
func (s *setup) wordBrief(brief policy.Brief) string {
	var parts []string
	for _, document := range brief.Documents {
		parts = append(parts, prompt.Fence("background: "+document.Name, s.screen.Text(document.Text)))
	}
	if decided := brief.Decided(); decided != "" {
		parts = append(parts, "The team has weighed these points and decided to live with them. Each decision covers only the one place that it names. "+
			"Raise one again if it has become worse or its quoted line has changed, and raise the same fault anywhere else as usual.",
			prompt.Fence("already decided", s.screen.Text(decided)))
	}
	return prompt.Join(parts...)
}

// contextOf returns a role's context in this step. A note keeps it from reporting that the rest of the change is missing.
func (f *Frame) contextOf(role string) string {
	r := f.run
	if !slices.Contains(f.state.narrowed, role) && !r.areas[role].Narrows(r.Subject) {
		return r.contexts[role]
	}
	return prompt.Join(r.contexts[role], "You are shown only the files of your own area. The subject has others, so do not take what is left out for missing.")
}

// tellOfPrevious adds to each role's context what the previous review found in its area.
func (r *run) tellOfPrevious() {
	contexts, findings := map[string]string{}, r.ledger.Findings()
	for role, context := range r.contexts {
		contexts[role] = prompt.Join(context, r.recalled.Context(r.frame().Area(nil, role).Keep(findings)))
	}
	r.contexts = contexts // the setup keeps its own, for the next run
}
