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
	var words, missing []string
	// bare marks the arguments that could be words of a sentence typed without quotes.
	there, bare := make([]bool, len(r.Args)), make([]bool, len(r.Args))
	for i, arg := range r.Args {
		there[i] = r.exists(arg)
		if there[i] && narrowing && r.mayBePlanted(arg) {
			there[i] = false
			r.warn(arg, "is not a path in the policy's commit, so it is the reviewers' focus; to narrow the diff, start it with ./")
		}
		bare[i] = !there[i] && arg != "" && arg != "-" && !strings.ContainsFunc(arg, unicode.IsSpace) && !LooksLikePath(arg)
	}
	for i, arg := range r.Args {
		inSentence := i > 0 && bare[i-1] && (i > 1 && bare[i-2] || i+1 < len(bare) && bare[i+1])
		switch {
		case arg == "-" && !inSentence:
			sorted.stdin = true
		case inSentence:
			// In "should we move docs to the wiki", docs is a word even if there is such a folder.
			words = append(words, arg)
			if there[i] && LooksLikePath(arg) {
				sorted.paths = append(sorted.paths, arg)
			}
		case there[i], narrowing && LooksLikePath(arg):
			sorted.paths = append(sorted.paths, arg)
		case strings.TrimSpace(arg) != "":
			words = append(words, arg)
			if LooksLikePath(arg) {
				missing = append(missing, arg)
			}
		}
	}
	if r.areRevisions(ctx, words) {
		return sorted, fmt.Errorf("%s: a revision would be reviewed as mere words; "+
			"use --base REF for the changes since a commit, or --commit REV for its own", shown(strings.Join(words, " ")))
	}
	if len(missing) > 0 && len(missing) == len(words) {
		return sorted, fmt.Errorf("%s: no such file or folder; if it is the text to review, pipe it in", shown(missing[0]))
	}
	typed := []byte(strings.Join(words, " "))
	text, warning := filetext.Content{Data: typed}.Text()
	r.warn("the text", warning)
	sorted.words = text
	return sorted, nil
}

// mayBePlanted reports whether a word is a path only because the change made it one. A branch could
// otherwise narrow its own review to a file named like the job's focus.
func (r *resolver) mayBePlanted(arg string) bool {
	name, inside := r.name(r.absolute(arg))
	if r.Trusted == nil || !inside || LooksLikePath(arg) {
		return false
	}
	_, err := fs.Stat(r.Trusted, name)
	return err != nil
}

// areRevisions catches the habit of `git diff main`: a review of that one word would pass.
func (r *resolver) areRevisions(ctx context.Context, words []string) bool {
	const most = 2
	words = slices.DeleteFunc(slices.Clone(words), r.exists)
	names := strings.Fields(strings.NewReplacer("...", " ", "..", " ").Replace(strings.Join(words, " ")))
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
	if strings.ContainsFunc(word, unicode.IsSpace) || strings.Contains(word, "://") || strings.HasSuffix(word, "?") {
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
