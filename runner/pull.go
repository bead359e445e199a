package runner

import (
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
)

// pullAsRead returns those facts of the pull request that the recipe reads. A new label may seat
// another role, so it calls for a new review, but only under a recipe that looks at labels.
func (s *setup) pullAsRead() map[string]any {
	var paths [][]string
	note := func(uses []lang.Use) {
		for _, use := range uses {
			switch root, member := rootOf(use); {
			case root != "subject" || use.Implied:
			case member == "pr" || member == "":
				paths = append(paths, use.Path)
			case member == "title" && s.Subject.PR.Title != "":
				paths = append(paths, []string{"subject", "pr", "title"})
			}
		}
	}
	for _, compiled := range s.exprs {
		note(compiled.Uses())
	}
	for _, compiled := range s.predicates {
		note(compiled.Uses())
	}
	for _, compiled := range s.templates {
		note(compiled.Uses())
	}
	pull := s.Subject.PR
	pull.Labels = slices.Sorted(slices.Values(pull.Labels))
	facts, _ := lang.Value(pull).(map[string]any)
	for name := range facts {
		if !slices.ContainsFunc(paths, func(path []string) bool { return len(path) < 3 || path[2] == name }) {
			delete(facts, name)
		}
	}
	return facts
}

// isAuthorsText reports whether a path leads to the title of a pull request, which anyone can write.
func isAuthorsText(path []string) bool {
	return slices.Contains([]string{"subject", "subject.title", "subject.pr", "subject.pr.title"}, strings.Join(path, "."))
}
