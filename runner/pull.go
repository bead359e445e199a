package runner

import (
	"regexp"
	"slices"

	"example.com/prr/internal/recipe/lang"
)

var namesPull = regexp.MustCompile(`\bpr\b`)

// pullAsRead returns those facts of the pull request that the recipe reads. A new label may seat
// another role, so it calls for a new review, but only under a recipe that looks at labels.
func (s *setup) pullAsRead() map[string]any {
	var paths [][]string
	note := func(source string, uses []lang.Use) {
		for _, use := range uses {
			// changed() counts as a use of the whole subject.
			if root, member := rootOf(use); root == "subject" && (member == "pr" || member == "" && namesPull.MatchString(source)) {
				paths = append(paths, use.Path)
			}
		}
	}
	for source, compiled := range s.exprs {
		note(source.Source, compiled.Uses())
	}
	for source, compiled := range s.predicates {
		note(source.Source, compiled.Uses())
	}
	for source, compiled := range s.templates {
		note(source.Source, compiled.Uses())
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
	return slices.Equal(path, []string{"subject", "pr"}) || slices.Equal(path, []string{"subject", "pr", "title"})
}
