package subject

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/filetext"
)

// arguments are a command line's subject, sorted by kind.
type arguments struct {
	paths []string
	words string
	stdin bool
}

// argument is one of a command line's, with what the repository says of it.
type argument struct {
	text string
	// exists means that it is a path, on disk or on either side of the change. It is known unless the change, or a build,
	// may have made it one: a branch could otherwise narrow its own review to a file named like the job's focus.
	exists, known bool
}

// sortArguments tells paths from words. The change is nil unless a git flag gives one, which paths then narrow.
// Each argument is read by itself, up to where a sentence without quotes starts.
func (r *resolver) sortArguments(ctx context.Context, change *comparison) (sorted arguments, err error) {
	narrowing := change != nil
	args := make([]argument, len(r.Args))
	for i, text := range r.Args {
		if args[i], err = r.lookUp(text, change); err != nil {
			return sorted, err
		}
	}
	start := r.sentenceStart(ctx, args, narrowing)
	hasSentence := start < len(args)
	var words, revisions, newNames, pathsAsWords []string
	for i, a := range args {
		inSentence := i >= start
		switch {
		case strings.TrimSpace(a.text) == "":
			continue
		case a.text == "-" && (!inSentence || i == len(args)-1):
			sorted.stdin = true
			continue
		case !narrowing && a.exists && !a.known && isPhrase(a.text):
			return sorted, fmt.Errorf("%s could be a text, or a path that the policy's commit lacks; %s", shown(a.text), howToSpell)
		case a.text == "." && inSentence && i == len(args)-1:
			sorted.paths = append(sorted.paths, a.text)
			r.warn(a.text, "is taken for the whole folder; if it ends the sentence, put the sentence in quotes")
		case r.isPath(a, inSentence, narrowing):
			sorted.paths = append(sorted.paths, a.text)
			switch {
			case isSpeltAsPath(a.text):
			case narrowing && hasSentence && (inSentence || !hasPathForm(a.text)):
				r.guess(a.text, "a path that narrows the diff")
			case !narrowing && i == 0 && r.namesRevisions(ctx, a.text):
				r.guess(a.text, "a path, though it names a revision")
			case !a.known && !hasPathForm(a.text):
				newNames = append(newNames, a.text)
			}
			if !inSentence && (a.known || hasPathForm(a.text)) {
				continue // any other path may be meant as a word, and is kept as both
			}
		case !inSentence && r.namesRevisions(ctx, a.text):
			revisions = append(revisions, a.text)
			r.guess(a.text, "a word, though it names a revision")
		case hasPathForm(a.text) && !a.exists && (r.Gated || !hasSentence || i < start-1):
			return sorted, fmt.Errorf("%s: no such file or folder; if it is the text to review, pipe it in, or put its sentence in quotes", shown(a.text))
		case narrowing && a.exists:
			pathsAsWords = append(pathsAsWords, a.text)
		case a.exists || a.text == "-" || r.mayBeName(a.text):
			r.guess(a.text, "a word")
		case !slices.ContainsFunc(strings.Fields(a.text), func(word string) bool { return !r.exists(word) }):
			r.warn(a.text, "is taken for words, though each of them is a path; to review paths, give each as an argument")
		}
		words = append(words, a.text)
	}
	for _, word := range pathsAsWords {
		if len(sorted.paths) > 0 && !slices.ContainsFunc(sorted.paths, r.isTop) {
			r.guess(word, "a word")
		} else { // the whole diff is read, so nothing is missed if a path was meant
			r.warn(word, "is taken for the focus on the whole diff; if it is a path, start it with ./")
		}
	}
	alone := !narrowing && len(sorted.paths) == 0 && !sorted.stdin
	switch {
	case len(revisions) > 0 && (alone && (!hasSentence || len(revisions) > 1) || len(revisions) == len(words)):
		return sorted, fmt.Errorf("%s: a revision would be reviewed as mere words; use --base REF for the changes since a commit, "+
			"or --commit REV for its own; to mean the word, put it in a quoted sentence", shown(revisions[0]))
	case alone && len(words) > 0 && len(r.guesses) == 0 && !slices.ContainsFunc(words, hasLines) &&
		(len(words) < len(r.Args) || len(words) == 1 && !isPhrase(words[0])): // an unset variable, or a lone word
		r.guess(strings.Join(words, " "), "the text to review")
	case len(newNames) > 0:
		r.doubtBesidePatches(sorted.paths, newNames)
	}
	sorted.words = r.joinWords(words)
	return sorted, nil
}

func (r *resolver) isTop(arg string) bool {
	name, inside := r.name(r.absolute(arg))
	return inside && name == "."
}

// joinWords makes one text of the arguments that are words.
func (r *resolver) joinWords(words []string) string {
	between := " "
	if slices.ContainsFunc(words, hasLines) {
		between = "\n\n" // a focus is no part of a diff's last line
	}
	text, warning := filetext.Content{Data: []byte(strings.Join(words, between))}.Text()
	r.warn("the text", warning)
	return text
}

// sentenceStart returns where a sentence without quotes starts, or len(args). It takes three arguments:
// the sentence runs from the first plain word to the end, if a second word that is no path follows.
func (r *resolver) sentenceStart(ctx context.Context, args []argument, narrowing bool) int {
	const fewestInSentence = 3
	isWord := func(a argument) bool {
		return !a.known && (narrowing || !a.exists) && a.text != "" && a.text != "-" && !isPhrase(a.text) && !isSpeltAsPath(a.text) &&
			(!hasPathForm(a.text) || !a.exists)
	}
	first := slices.IndexFunc(args, func(a argument) bool { return isWord(a) && !hasPathForm(a.text) && !r.namesRevisions(ctx, a.text) })
	if len(args) < fewestInSentence || first < 0 || !slices.ContainsFunc(args[first+1:], isWord) {
		return len(args)
	}
	return first
}

// isPath reports whether an argument is read, or narrows the diff.
func (r *resolver) isPath(a argument, inSentence, narrowing bool) bool {
	usable := a.known || a.exists && !narrowing
	if !inSentence {
		return usable || narrowing && hasPathForm(a.text)
	}
	// In "should we move docs to the wiki", docs is a word even if there is such a folder.
	name, _ := r.name(r.absolute(a.text))
	if info, err := os.Stat(r.absolute(a.text)); err == nil && info.IsDir() {
		name += "/"
	}
	isPunctuation := strings.Trim(a.text, "/") == "" || strings.Trim(a.text, ".") == ""
	return usable && !isPunctuation && (isSpeltAsPath(a.text) || hasPathForm(a.text) && !Excluded(r.Rules, name))
}

// doubtBesidePatches records a guess if, but for some new names, the paths are patches. One more file would make plain files of them.
func (r *resolver) doubtBesidePatches(paths, newNames []string) {
	const takenFor = "a path beside the patch, though the policy's commit lacks it"
	others := slices.DeleteFunc(slices.Clone(paths), func(arg string) bool { return holdsPatch(r.absolute(arg)) })
	switch {
	case len(others) == len(paths), slices.ContainsFunc(others, func(arg string) bool { return !slices.Contains(newNames, arg) }):
	case len(others) > 0:
		r.guess(others[0], takenFor)
	case len(paths) > len(newNames):
		r.guess(newNames[0], takenFor)
	}
}

func hasLines(arg string) bool { return strings.Contains(strings.TrimSpace(arg), "\n") }

func hasPathForm(arg string) bool { return LooksLikePath(arg) && !isUnspaced(arg) }

func hasSpace(arg string) bool { return strings.ContainsFunc(arg, unicode.IsSpace) }

func isPhrase(arg string) bool { return hasSpace(arg) || isUnspaced(arg) }

// isUnspaced reports whether an argument has several words of a script that puts no space between them.
func isUnspaced(arg string) bool {
	const longestName = 4
	letters := slices.DeleteFunc([]rune(arg), func(r rune) bool {
		return !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
	return len(letters) > longestName && !isSpeltAsPath(arg) && (hasSpace(arg) || !filetext.HasKnownName(arg))
}

func isSpeltAsPath(arg string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(arg), "/")
	return first == "." || first == ".." || filepath.IsAbs(arg)
}

// mayBeName reports whether an argument that names nothing could be a path, a glob or a revision that is misspelt or gone.
func (r *resolver) mayBeName(arg string) bool {
	if !hasSpace(arg) {
		return strings.ContainsAny(strings.TrimRight(arg, ".,;:!?"), `./\*[{~^@:`) || filetext.HasKnownName(arg)
	}
	folder := filepath.Dir(arg)
	return !hasLines(arg) && (isSpeltAsPath(arg) && !filepath.IsAbs(arg) || folder != "." && r.exists(folder) && filetext.HasKnownName(arg))
}

// namesRevisions catches the habit of `git diff main`: a review of that one word would pass.
func (r *resolver) namesRevisions(ctx context.Context, arg string) bool {
	const most = 2
	names := strings.Fields(strings.NewReplacer("...", " ", "..", " ").Replace(arg))
	return r.Repo != nil && len(names) > 0 && len(names) <= most &&
		!slices.ContainsFunc(names, func(name string) bool { return !r.Repo.IsRevision(ctx, name) })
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
