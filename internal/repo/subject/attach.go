package subject

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

var (
	quotedName = lazy.Regexp("`[^`\n]{1,255}`|\"[^\"\n]{1,255}\"")
	// wordForms cut a line into ever smaller words: with the brackets of a web route, without them, and
	// without the scripts that put no space after a name.
	wordForms = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`[\pL\pN\pM_.~+@/\\$()\[\]-]+`),
			regexp.MustCompile(`[\pL\pN\pM_.~+@/\\-]+`),
			regexp.MustCompile(`[^\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]+`),
		}
	})
)

// attach adds the files that a text names. A text may be a stranger's, so it reaches only files
// inside the root that git does not ignore, wherever its links lead.
func (r *resolver) attach(ctx context.Context, s *schema.Subject) error {
	var names, targets []string
	eachMention(s.Text, func(word string) bool {
		name, target, ok := r.mentioned(word)
		if ok {
			names, targets = append(names, name), append(targets, target)
		}
		return ok
	})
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
		if !g.wants(name, name) {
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

// withheld says why a file that a text names may not be sent, or is "". A folder's name ends in a slash.
func (r *resolver) withheld(target string, unignored []string) string {
	at, listed := slices.BinarySearch(unignored, target)
	isFolder := strings.HasSuffix(target, "/")
	for dir := path.Dir(target); dir != "." && (isFolder || !listed); dir = path.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(r.root, dir, ".git")); err == nil {
			return "in " + reasonNested
		}
	}
	switch holdsListed := isFolder && at < len(unignored) && strings.HasPrefix(unignored[at], target); {
	case r.hidden(target):
		return reasonHidden
	case !listed && !holdsListed:
		return "ignored by git"
	}
	return exclusion(r.Rules, target)
}

const reasonHidden = "hidden, and not in a repository"

// hidden marks what only the user can ask for: outside git the root may be a home folder, with .ssh and .aws in it.
func (r *resolver) hidden(name string) bool {
	return r.Repo == nil && name != "." && strings.Contains("/"+name, "/.")
}

// eachMention offers take the words of a text that could name a file, each once. It offers
// the pieces of a word only if the whole was not taken.
func eachMention(text string, take func(word string) bool) {
	taken := map[string]bool{}
	offer := func(word string) bool {
		likeMakefile := strings.HasSuffix(word, "file") && word != strings.ToLower(word)
		if _, seen := taken[word]; !seen && (likeMakefile || strings.ContainsAny(word, `./\`)) {
			taken[word] = take(word)
		}
		return taken[word]
	}
	// The first character may be part of the name, as in @types/a.ts, or of the sentence.
	try := func(word string) bool {
		word = strings.TrimRight(word, ".)]")
		return offer(word) || strings.IndexAny(word, "@([") == 0 && offer(word[1:])
	}
	mayName := func(text string) bool { return strings.ContainsAny(text, `./\`) || strings.Contains(text, "file") }
	var cut func(text string, forms []*regexp.Regexp)
	cut = func(text string, forms []*regexp.Regexp) {
		for _, word := range forms[0].FindAllString(text, -1) {
			if mayName(word) && !try(word) && len(forms) > 1 {
				cut(word, forms[1:])
			}
		}
	}
	for line := range strings.Lines(text) {
		if mayName(line) {
			cut(line, wordForms())
			for _, quoted := range quotedName().FindAllString(line, -1) {
				_ = offer(quoted[1:len(quoted)-1]) || try(quoted[1:len(quoted)-1])
			}
		}
	}
}

// mentioned finds the regular file that a word names, from Dir or from the root. Its target is where its links end.
func (r *resolver) mentioned(word string) (name, target string, ok bool) {
	word = filepath.FromSlash(strings.ReplaceAll(word, `\`, "/"))
	for _, absolute := range slices.Compact([]string{r.absolute(word), filepath.Join(r.root, word)}) {
		name, inside := relative(r.root, absolute)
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
		if target, inside := r.name(r.respelt(resolved)); inside {
			return name, target, true
		}
		r.warn(name, "is not attached: it is a link that leads out of "+r.root)
	}
	return "", "", false
}
