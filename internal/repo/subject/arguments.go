package subject

import (
	"context"
	"fmt"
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

// howToSpell ends each message about an argument that can be read in two ways.
const howToSpell = "start a path with ./, put words in one quoted sentence or pipe them in, and give a revision to --base or --commit"

// sortArguments tells paths from words. A guess that could leave something out of the review is refused
// under a gate, and is a warning elsewhere. The change is nil unless a git flag gives one, which paths then narrow.
func (r *resolver) sortArguments(ctx context.Context, change *comparison) (sorted arguments, err error) {
	narrowing := change != nil
	var words, loose []string // loose words are in no sentence
	var guesses [][2]string   // an argument, and what it is taken for
	// bare marks the arguments that could be words of a sentence typed without quotes.
	exists, known, bare, wasWord := make([]bool, len(r.Args)), make([]bool, len(r.Args)), make([]bool, len(r.Args)+1), make([]bool, len(r.Args))
	for i, arg := range r.Args {
		if exists[i], known[i], err = r.lookUp(arg, change); err != nil {
			return sorted, err
		}
		bare[i] = !known[i] && (narrowing || !exists[i]) && arg != "" && arg != "-" && !hasSpace(arg) && !LooksLikePath(arg)
	}
	for i, arg := range r.Args {
		inSentence := i > 0 && bare[i-1] && (i > 1 && wasWord[i-2] || bare[i+1])
		pathLike := LooksLikePath(arg) && (exists[i] || !isPhrase(arg)) && (!inSentence || arg != "/")
		isPath, isWord := false, true
		switch name, _ := r.name(r.absolute(arg)); {
		case arg == "-":
			isWord = inSentence && bare[i+1]
			sorted.stdin = sorted.stdin || !isWord
		case pathLike && inSentence:
			isPath = (known[i] || !narrowing && exists[i]) && (isSpeltAsPath(arg) || !Excluded(r.Rules, name))
		case pathLike:
			isPath, isWord = narrowing || exists[i], !narrowing && !exists[i]
		case !exists[i]:
			isWord = strings.TrimSpace(arg) != ""
		case inSentence, narrowing && !known[i]:
			// In "should we move docs to the wiki", docs is a word even if there is such a folder.
			bare[i] = !hasSpace(arg)
		case !known[i] && hasSpace(arg):
			return sorted, fmt.Errorf("%s could be a text, or a path that the policy's commit lacks; %s", shown(arg), howToSpell)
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
		switch {
		case isWord && !isPath && (exists[i] || arg == "-" || mayNameFile(arg)):
			guesses = append(guesses, [2]string{arg, "a word"})
		case isPath && narrowing && !isSpeltAsPath(arg) && (isWord || !pathLike && bare[i+1] && bare[i+2]):
			guesses = append(guesses, [2]string{arg, "a path that narrows the diff"})
		}
	}
	// Words beside another subject are only its focus, unless all of them name revisions.
	alone := !narrowing && len(sorted.paths) == 0 && !sorted.stdin
	revisions := slices.DeleteFunc(slices.Clone(loose), func(arg string) bool { return !r.namesRevisions(ctx, arg) })
	isLooseFocus := !r.Gated && len(revisions) <= 1 && slices.Contains(bare, true) && len(words) > 1 && (!alone || len(words) > len(loose))
	switch missing := slices.IndexFunc(loose, func(arg string) bool { return LooksLikePath(arg) && !isPhrase(arg) }); {
	case len(revisions) > 0 && (alone && !isLooseFocus || len(revisions) == len(words)):
		return sorted, fmt.Errorf("%s: a revision would be reviewed as mere words; use --base REF for the changes since a commit, "+
			"or --commit REV for its own; to mean the word, put it in a quoted sentence", shown(revisions[0]))
	case missing >= 0 && !isLooseFocus:
		return sorted, fmt.Errorf("%s: no such file or folder; if it is the text to review, pipe it in, or put its sentence in quotes", shown(loose[missing]))
	case len(revisions) > 0:
		guesses = append(guesses, [2]string{revisions[0], "a word, though it names a revision"})
	case alone && len(guesses) == 0 && len(words) > 0 && mayLackSubject(r.Args):
		guesses = append(guesses, [2]string{strings.Join(words, " "), "the text to review"})
	}
	for _, guess := range guesses {
		if r.Gated {
			return sorted, fmt.Errorf("%s would be taken for %s, and a gate does not guess; %s", shown(guess[0]), guess[1], howToSpell)
		}
		r.warn(guess[0], "is taken for "+guess[1]+"; to be sure, "+howToSpell)
	}
	between := " "
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "\n") }) {
		between = "\n\n" // a focus is no part of a diff's last line
	}
	text, warning := filetext.Content{Data: []byte(strings.Join(words, between))}.Text()
	r.warn("the text", warning)
	sorted.words = text
	return sorted, nil
}

// mayLackSubject reports whether arguments that are all words could be the focus of a subject that is not there:
// an unset variable, or a file or a branch that this checkout lacks. Several lines are a subject.
func mayLackSubject(args []string) bool {
	const fewestInSentence = 3
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(strings.TrimSpace(arg), "\n") }) {
		return false
	}
	single := len(slices.DeleteFunc(slices.Clone(args), isPhrase))
	return 0 < single && single < fewestInSentence || slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" })
}

func hasSpace(arg string) bool { return strings.ContainsFunc(arg, unicode.IsSpace) }

// isPhrase reports whether an argument has several words, even in a script that puts no space between them.
func isPhrase(arg string) bool {
	const longestName = 4
	unspaced := slices.DeleteFunc([]rune(arg), func(r rune) bool {
		return !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
	return hasSpace(arg) || len(unspaced) > longestName && !isSpeltAsPath(arg) && !filetext.HasKnownName(arg)
}

func isSpeltAsPath(arg string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(arg), "/")
	return first == "." || first == ".." || filepath.IsAbs(arg)
}

// mayNameFile reports whether an argument that names nothing could be a path that is misspelt or gone.
func mayNameFile(arg string) bool {
	if hasSpace(arg) {
		return isSpeltAsPath(arg) && !filepath.IsAbs(arg) && !strings.Contains(arg, "\n")
	}
	return LooksLikePath(arg) || filetext.HasKnownName(arg) || strings.HasPrefix(arg, ".")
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
