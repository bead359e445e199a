package subject

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
)

// arguments are a command line's subject, sorted by kind.
type arguments struct {
	paths []string
	words string
	stdin bool
}

// sortArguments tells paths from words. Beside a git flag a path need not exist, since the change may delete it.
func (r *resolver) sortArguments(ctx context.Context, narrowing bool) (arguments, error) {
	var sorted arguments
	var words, loose []string // loose words are in no sentence
	// bare marks the arguments that could be words of a sentence typed without quotes.
	known, bare, wasWord := make([]bool, len(r.Args)), make([]bool, len(r.Args)+1), make([]bool, len(r.Args))
	for i, arg := range r.Args {
		known[i] = r.exists(arg) && !r.mayBePlanted(ctx, arg, narrowing)
		bare[i] = !known[i] && arg != "" && arg != "-" && !hasSpace(arg) && !LooksLikePath(arg)
	}
	for i, arg := range r.Args {
		inSentence := i > 0 && bare[i-1] && (i > 1 && wasWord[i-2] || bare[i+1])
		isPath, isWord := false, true
		switch {
		case arg == "-":
			isWord = inSentence && bare[i+1]
			sorted.stdin = sorted.stdin || !isWord
		case LooksLikePath(arg) && inSentence:
			isPath = known[i] || !narrowing && r.exists(arg)
		case LooksLikePath(arg):
			isPath, isWord = narrowing || r.exists(arg), !narrowing && !r.exists(arg)
		case !r.exists(arg):
			isWord = strings.TrimSpace(arg) != ""
		case inSentence, narrowing && !known[i]:
			// In "should we move docs to the wiki", docs is a word even if there is such a folder.
			bare[i] = !hasSpace(arg)
			r.warn(arg, "is taken for a word; if it is a path, start it with ./")
		case !known[i] && hasSpace(arg):
			return sorted, fmt.Errorf("%s could be a text, or a path that the policy's commit lacks; start a path with ./, or pipe a text in", shown(arg))
		default:
			isPath, isWord = true, !known[i]
		}
		if wasWord[i] = inSentence || bare[i]; isPath {
			sorted.paths = append(sorted.paths, arg)
		}
		if isWord {
			words = append(words, arg)
		}
		if isWord && !isPath && !inSentence {
			loose = append(loose, arg)
		}
	}
	// Words beside another subject are only its focus, unless all of them name revisions.
	revisions := slices.DeleteFunc(slices.Clone(loose), func(arg string) bool { return !r.namesRevisions(ctx, arg) })
	isFocus := narrowing || len(sorted.paths) > 0 || sorted.stdin
	isPhrase := r.Ungated && len(revisions) <= 1 && slices.Contains(bare, true) && len(words) > 1 && (isFocus || len(words) > len(loose))
	switch missing := slices.IndexFunc(loose, LooksLikePath); {
	case len(revisions) > 0 && (!isFocus && !isPhrase || len(revisions) == len(words)):
		return sorted, fmt.Errorf("%s: a revision would be reviewed as mere words; use --base REF for the changes since a commit, "+
			"or --commit REV for its own; to mean the word, put it in a quoted sentence", shown(revisions[0]))
	case missing >= 0 && isPhrase:
		r.warn(loose[missing], "is no file or folder, so it is taken for a word")
	case missing >= 0:
		return sorted, fmt.Errorf("%s: no such file or folder; if it is the text to review, pipe it in, or put its sentence in quotes", shown(loose[missing]))
	case len(revisions) > 0:
		r.warn(revisions[0], "names a revision, but is taken for a word")
	}
	text, warning := filetext.Content{Data: []byte(strings.Join(words, " "))}.Text()
	r.warn("the text", warning)
	sorted.words = text
	return sorted, nil
}

func hasSpace(arg string) bool { return strings.ContainsFunc(arg, unicode.IsSpace) }

// mayBePlanted reports whether a word may be a path only because the change, or a build, made it one.
// A branch could otherwise narrow its own review to a file named like the job's focus.
func (r *resolver) mayBePlanted(ctx context.Context, arg string, narrowing bool) bool {
	name, inside := r.name(r.absolute(arg))
	switch first, _, _ := strings.Cut(filepath.ToSlash(arg), "/"); {
	case !inside, first == ".", first == "..", filepath.IsAbs(arg):
		return false
	case r.Trusted != nil:
		_, err := fs.Stat(r.Trusted, name)
		return err != nil
	}
	return narrowing && !r.tracks(ctx, func(tracked string, _ git.TreeEntry) bool { return scope{name}.holds(tracked) })
}

// tracks reports whether the index has a matching entry.
func (r *resolver) tracks(ctx context.Context, matches func(name string, entry git.TreeEntry) bool) bool {
	if r.index == nil && r.Repo != nil {
		r.index, _ = r.Repo.IndexEntries(ctx) // whatever reads the subject fails too, and says why
	}
	for name, entry := range r.index {
		if matches(name, entry) {
			return true
		}
	}
	return false
}

// namesRevisions catches the habit of `git diff main`: a review of that one word would pass.
func (r *resolver) namesRevisions(ctx context.Context, arg string) bool {
	const most = 2
	names := strings.Fields(strings.NewReplacer("...", " ", "..", " ").Replace(arg))
	return r.Repo != nil && len(names) > 0 && len(names) <= most &&
		!slices.ContainsFunc(names, func(name string) bool { return !r.Repo.IsRevision(ctx, name) })
}

func (r *resolver) exists(arg string) bool {
	_, err := os.Lstat(r.absolute(arg))
	return arg != "" && arg != "-" && (err == nil || errors.Is(err, fs.ErrPermission))
}

// LooksLikePath reports whether a word has a path's form: a separator or an extension, and no space.
func LooksLikePath(word string) bool {
	const longestExtension = len(".properties")
	if hasSpace(word) || strings.Contains(word, "://") || strings.HasSuffix(word, "?") {
		return false
	}
	extension := filepath.Ext(word)
	return strings.ContainsAny(word, `/\`) || len(extension) > 1 && len(extension) <= longestExtension &&
		unicode.IsLetter(rune(extension[1])) &&
		!strings.ContainsFunc(extension[1:], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (r *resolver) absolute(arg string) string { return disk.Absolute(r.Dir, arg) }

// name returns a file's path from the root or, if it is not under the root, its absolute path.
func (r *resolver) name(absolute string) (name string, inside bool) {
	// The folder may be reached through a link, as /tmp is on macOS.
	linked := absolute
	if dir, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		linked = filepath.Join(dir, filepath.Base(absolute))
	}
	for _, candidate := range []string{linked, absolute} {
		if rel, ok := disk.Within(r.root, candidate); ok {
			return filepath.ToSlash(rel), true
		}
	}
	return filepath.ToSlash(absolute), false
}
