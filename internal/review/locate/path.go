package locate

import (
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/repo/snapshot"
)

// lineSuffix matches ":42", ":42:7", ":42-50", "#L42-L50" and " (line 42)".
var lineSuffix = lazy.Regexp(`(?::L?|#L|,? \(?lines? )(\d{1,9})(?::\d+)?(?:-L?(\d{1,9}))?\)?$`)

// citation is a finding's file, cleaned.
type citation struct {
	path          string
	line, endLine int
	// outside marks a path that is absolute and not under the root, or that climbs out of it.
	outside bool
}

func cite(file, root string) citation {
	var c citation
	name := strings.Trim(file, " \t\r\n`'\"")
	if unquoted, err := strconv.Unquote(strings.TrimSpace(file)); err == nil && strings.ContainsFunc(unquoted, func(r rune) bool { return r < ' ' || r > '~' }) {
		name = unquoted // as a part or git shows an odd name
	}
	if m := lineSuffix().FindStringSubmatch(name); m != nil {
		name = strings.TrimSuffix(name, m[0])
		c.line, _ = strconv.Atoi(m[1])
		c.endLine, _ = strconv.Atoi(m[2]) // 0 if there is none
	}
	if name == "" {
		return c
	}
	name, root = slashed(strings.TrimPrefix(name, "file://")), slashed(root)
	if rel, ok := strings.CutPrefix(name, root+"/"); ok && path.IsAbs(root) {
		name = rel
	} else {
		name = snapshot.TrimCheckout(name)
	}
	c.path, c.outside = name, path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../")
	return c
}

// slashed writes a path of any system with slashes and no drive letter.
func slashed(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if len(name) > 2 && name[1:3] == ":/" {
		name = name[2:]
	}
	return path.Clean(name)
}

// nameWord matches a stretch that may be a path, between the marks that models put around one.
var nameWord = lazy.Regexp("[^\\s`'\"“”‘’*:;,#@|()<>\\[\\]]+")

// firstNumber finds the line in what follows a path. Its groups are a sign of a line, two numbers, and the start of a word.
var firstNumber = lazy.Regexp(`(?i)^\W*?(?:\w+\W+?)??(lines?\W*|L|[:#]\s*)?(\d{1,9})\b(?:-L?(\d{1,9}))?(\s+\pL)?`)

// maxNameWords bounds the search for a path among other words.
const maxNameWords = 12

// within returns the paths that may stand in a decorated name, as in "`a.py`:2" or "a.py (added)": every
// run of its words, the longest first.
func within(file, root string) []citation {
	words := nameWord().FindAllStringIndex(file, maxNameWords)
	var found []citation
	for length := len(words); length > 0; length-- {
		for i := range len(words) - length + 1 {
			start, end := words[i][0], words[i+length-1][1]
			c := cite(strings.TrimRight(file[start:end], ".!?"), root)
			// A bare number before a word is a count, as in "3 places".
			if m := firstNumber().FindStringSubmatch(file[end:]); m != nil && c.line == 0 && (m[1] != "" || m[4] == "") {
				c.line, _ = strconv.Atoi(m[2])
				c.endLine, _ = strconv.Atoi(m[3]) // 0 if there is none
			}
			if !namesNothing(c.path) {
				found = append(found, c)
			}
		}
	}
	return found
}

// looksLikePath tells "src/a" and "a.py" from "multiple files".
func looksLikePath(name string) bool {
	return strings.Contains(name, "/") || len(path.Ext(name)) > 1
}

// namesNothing reports whether a file or a quotation is only a model's way to say that there is none.
func namesNothing(name string) bool {
	return slices.Contains([]string{"", ".", "-", "n/a", "na", "none", "null", "unknown", "general"}, strings.ToLower(name))
}

const (
	maxPathElements = 32
	maxFoldersTried = 50
)

// candidates yields the files that a citation may mean, the likeliest first. One that is not sure
// counts only if the finding's quotation is in it.
func (l *locator) candidates(raw string, c citation) iter.Seq2[*document, bool] {
	return func(yield func(*document, bool) bool) {
		offer := func(d *document, sure bool) bool { return d == nil || yield(d, sure) }
		names := []string{c.path}
		if strings.HasPrefix(c.path, "a/") || strings.HasPrefix(c.path, "b/") {
			names = append(names, c.path[len("a/"):])
		}
		if !offer(l.inSubject[raw], true) {
			return
		}
		for _, name := range names {
			if !offer(l.inSubject[name], true) {
				return
			}
			if l.inSubject[name] != nil || c.outside {
				continue
			}
			d := l.real(name)
			if d != nil && d.blank && !l.offerBehind(name, offer) || !offer(d, true) {
				return
			}
		}
		name := names[len(names)-1]
		endings := l.endingIn(c.path)
		if len(endings) == 0 {
			endings = l.endingIn(name)
		}
		for _, d := range endings {
			if !offer(d, len(endings) == 1) {
				return
			}
		}
		// The path may start above the root: in a sandbox, or with the repository's own name.
		elements, sure := strings.Split(name, "/"), c.outside
		for i := max(1, len(elements)-maxPathElements); i < len(elements); i++ {
			tail := path.Join(elements[i:]...)
			d := l.inSubject[tail]
			if d == nil {
				d = l.real(tail)
				sure = sure && d == nil // a longer ending that exists puts the shorter ones in doubt
			}
			if !offer(d, sure) {
				return
			}
		}
		// Or below it, in a folder of the subject.
		for _, folder := range l.folders {
			if !c.outside && !offer(l.real(path.Join(folder, name)), len(endings) == 0 && len(l.folders) == 1) {
				return
			}
		}
	}
}

// offerBehind offers the subject's files that a path with no text may stand for: it may be their
// folder or, on a disk that ignores case, another spelling. It returns false once offer does.
func (l *locator) offerBehind(name string, offer func(d *document, sure bool) bool) bool {
	offered := 0
	for _, d := range l.reviewed {
		if same := strings.EqualFold(d.path, name); same || strings.HasPrefix(d.path, name+"/") && offered < maxFilesSearched {
			if offered++; !offer(d, same) {
				return false
			}
		}
	}
	return true
}

// endingIn returns the subject's files whose paths end in these whole elements.
func (l *locator) endingIn(suffix string) []*document {
	var found []*document
	for _, name := range l.byBase[path.Base(suffix)] {
		if d := l.inSubject[name]; strings.HasSuffix(name, "/"+suffix) && !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	return found
}

// resembles reports whether the subject has a file of this name, in whatever folder or case.
func (l *locator) resembles(name string) bool { return l.foldedBases[foldedBase(name)] }

// foldedBase leaves out of a file's name what is easily miscopied.
func foldedBase(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, path.Base(name))
}

// real returns a file that the subject does not show, or nil if there is none.
func (l *locator) real(name string) *document {
	d, known := l.outsideSubject[name]
	if known {
		return d
	}
	for _, old := range []bool{false, true} {
		if text, ok := l.files.Read(name, old); ok {
			d = textDocument(name, text, old)
			d.blank = text == ""
			break
		}
	}
	l.outsideSubject[name] = d
	return d
}
