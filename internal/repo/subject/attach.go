package subject

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

var (
	quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`\n]{1,255}`|\"[^\"\n]{1,255}\"") })
	bareName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN\pM_.~+@/\\-]+`) })
)

// attach adds the files that a text names. A text may be a stranger's, so it reaches only files
// inside the root that git does not ignore, wherever its links lead.
func (r *resolver) attach(ctx context.Context, s *schema.Subject) error {
	var names, targets []string
	for _, mention := range mentions(s.Text) {
		if name, target, ok := r.mentioned(mention); ok {
			names, targets = append(names, name), append(targets, target)
		}
	}
	if len(names) == 0 {
		return nil
	}
	allowed, err := git.Unignored(ctx, r.root, r.root, targets...)
	if err != nil {
		r.notes = append(r.notes, "the files that the text names are not attached: "+err.Error())
		return ctx.Err()
	}
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return err
	}
	defer root.Close()
	g := r.gatherInto(s)
	for i, name := range names {
		if !g.wants(name) {
			continue
		}
		if reason := r.withheld(targets[i], allowed); reason != "" {
			g.skip(schema.Skip{Path: name, Reason: reason})
			r.warn(name, "is not attached: "+reason+"; to send it, give it as an argument")
		} else if err := g.addFound(root, targets[i], name); err != nil {
			return err
		}
	}
	return g.applyFilters(ctx)
}

// withheld says why a file that a text names may not be sent, or is "".
func (r *resolver) withheld(target string, unignored []string) string {
	if _, ok := slices.BinarySearch(unignored, target); !ok {
		return "ignored by git"
	}
	if r.hidden(target) {
		return reasonHidden
	}
	return exclusion(r.Rules, target)
}

const reasonHidden = "hidden, and not in a repository"

// hidden marks what only the user can ask for: outside git the root may be a home folder, with .ssh and .aws in it.
func (r *resolver) hidden(name string) bool {
	return r.Repo == nil && name != "." && strings.Contains("/"+name, "/.")
}

// mentions returns the words of a text that could name a file, each once.
func mentions(text string) []string {
	var found []string
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line, `./\`) && !strings.Contains(line, "file") {
			continue
		}
		for _, word := range append(bareName().FindAllString(line, -1), quotedName().FindAllString(line, -1)...) {
			word = strings.TrimRight(strings.TrimPrefix(strings.Trim(word, "`\""), "@"), ".")
			likeMakefile := strings.HasSuffix(word, "file") && word != strings.ToLower(word)
			if !seen[word] && (likeMakefile || strings.ContainsAny(word, `./\`)) {
				seen[word], found = true, append(found, word)
			}
		}
	}
	return found
}

// mentioned finds the regular file that a word names, from Dir or from the root. Its target is where its links end.
func (r *resolver) mentioned(word string) (name, target string, ok bool) {
	word = filepath.FromSlash(strings.ReplaceAll(word, `\`, "/"))
	for _, absolute := range slices.Compact([]string{r.absolute(word), filepath.Join(r.root, word)}) {
		rel, inside := disk.Within(r.root, absolute)
		if !inside {
			continue
		}
		if info, err := os.Stat(absolute); err != nil || !info.Mode().IsRegular() {
			continue
		}
		resolved, err := filepath.EvalSymlinks(absolute)
		if err != nil {
			continue
		}
		if target, inside := r.name(resolved); inside {
			return filepath.ToSlash(rel), target, true
		}
		r.warn(filepath.ToSlash(rel), "is not attached: it is a link that leads out of "+r.root)
	}
	return "", "", false
}
