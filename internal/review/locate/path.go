package locate

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// lineSuffix matches ":42", ":42:7", ":42-50", "#L42-L50" and " (line 42)".
var lineSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?::L?|#L|,? \(?lines? )(\d{1,9})(?::\d+)?(?:-L?(\d{1,9}))?\)?$`)
})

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

// namesNothing reports whether a file is only a model's way to say that there is none.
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
			if l.inSubject[name] == nil && !c.outside && !offer(l.real(name), true) {
				return
			}
		}
		name := names[len(names)-1]
		endings := l.endingIn(name)
		for _, d := range endings {
			if !offer(d, len(endings) == 1) {
				return
			}
		}
		// The path may start above the root: in a sandbox, or with the repository's own name.
		elements := strings.Split(name, "/")
		for i := max(1, len(elements)-maxPathElements); i < len(elements); i++ {
			tail := path.Join(elements[i:]...)
			if !offer(l.inSubject[tail], c.outside) || l.inSubject[tail] == nil && !offer(l.real(tail), false) {
				return
			}
		}
		// Or below it, in a folder of the subject.
		for _, folder := range l.folders {
			if !c.outside && !offer(l.real(path.Join(folder, name)), len(endings) == 0 && len(l.folders) == 1) {
				return
			}
		}
		// A name that is hard to copy must not get the findings in its file dropped as invented.
		for _, d := range l.reviewed {
			if isHardToCopy(d.path) && !offer(d, false) {
				return
			}
		}
	}
}

// isHardToCopy reports whether a name may hold what cannot be seen, or looks like something else.
func isHardToCopy(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("`'\"", r) })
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

// real returns a file that the subject does not show, or nil if there is none.
func (l *locator) real(name string) *document {
	d, known := l.outsideSubject[name]
	if known {
		return d
	}
	for _, old := range []bool{false, true} {
		if text, ok := l.files.Read(name, old); ok {
			d = textDocument(name, text, old)
			break
		}
	}
	l.outsideSubject[name] = d
	return d
}
