package patch

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"
)

// suppliedHeader is ParseGitHeader for a header that git may not have written, whose names can disagree.
func suppliedHeader(header string) (File, error) {
	f, err := ParseGitHeader(header)
	first, rest, _ := strings.Cut(header, "\n")
	if at := max(strings.LastIndex(first, " b/"), strings.LastIndex(first, ` "b/`)); err != nil && at > len(GitHeader) && !strings.Contains(header, "\n--- ") {
		// With --no-index the two names differ, and without hunks no other line gives them.
		name := strings.TrimPrefix(unquote(first[at+1:]), "b/")
		f, err = ParseGitHeader(GitHeader + quote("a/"+name) + " " + quote("b/"+name) + "\n" + rest)
		f.OtherPath = strings.TrimPrefix(unquote(first[len(GitHeader):at]), "a/")
	}
	if err != nil {
		return File{}, err
	}
	// The tools that apply a patch go by these lines.
	for line := range strings.Lines(rest) {
		want, ok := map[string]string{"--- ": cmp.Or(f.OldPath, f.Path), "+++ ": f.Path}[line[:min(len(line), len("--- "))]]
		if !ok {
			continue
		}
		want = path.Clean(strings.TrimSpace(want))
		written := nameIn(line[len("--- "):])
		name := path.Clean(strings.TrimSpace(written))
		_, unprefixed, _ := strings.Cut(written, "/")
		switch unprefixed = path.Clean(strings.TrimSpace(unprefixed)); {
		case name == devNull, name == want, unprefixed == strings.TrimPrefix(want, "/"):
		case dropsNames(header) && !strings.HasSuffix(name, want):
			return File{}, fmt.Errorf("it names both %s and %s", quote(want), quote(name))
		default:
			f.OtherPath = unprefixed
		}
	}
	return f, nil
}

// plainFile reads a pair of names from diff, for a file that is about to be added.
func (p *parser) plainFile(before, after string) File {
	before, after = nameIn(before), nameIn(after)
	_, oldRest, _ := strings.Cut(before, "/")
	_, newRest, _ := strings.Cut(after, "/")
	f := File{Path: after, Status: Modified}
	switch tail := commonTail(before, after); {
	case before == devNull:
		f.Path, f.Status = p.withoutPrefix(after, "b/"), Created
	case after == devNull:
		f.Path, f.Status = p.withoutPrefix(before, "a/"), Deleted
	case before == after:
	case oldRest == newRest && newRest != "":
		f.Path = newRest // the same file under two top folders
		p.addTops(f.Path, before, after)
	case p.ofFolders && tail != "" && (isRoundabout(before) || isRoundabout(after)):
		f.Path, f.FullPath = tail, path.Clean(after)
		p.addTops(f.Path, before, after)
	default:
		if old, ok := strings.CutPrefix(before, "a/"); ok {
			before, after = old, strings.TrimPrefix(after, "b/")
		}
		switch f.Path = after; {
		case before != "" && strings.HasPrefix(after, before+"."):
			f.Path = before // x.go against x.go.new
		case !strings.HasPrefix(before, after):
			f.OtherPath = path.Clean(before)
		}
	}
	f.Path = path.Clean(f.Path)
	return f
}

// withoutPrefix removes git's prefix from the only name of a file. Any other top folder is known only at the end.
func (p *parser) withoutPrefix(name, prefix string) string {
	name, ok := strings.CutPrefix(name, prefix)
	if !ok {
		p.withTop = append(p.withTop, len(p.files))
	}
	return name
}

func isRoundabout(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

// commonTail returns the longest path in which both names end.
func commonTail(before, after string) string {
	a, b := strings.Split(path.Clean(before), "/"), strings.Split(path.Clean(after), "/")
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return strings.Join(b[len(b)-n:], "/")
}

func (p *parser) addTops(tail string, names ...string) {
	for _, name := range names {
		if top, ok := strings.CutSuffix(path.Clean(name), "/"+path.Clean(tail)); ok {
			p.tops[top] = true
		}
	}
}

// belowTop returns the part of a name that is inside a compared folder, if any is.
func (p *parser) belowTop(name string) string {
	name = path.Clean(name)
	for end := strings.LastIndex(name, "/"); end > 0; end = strings.LastIndex(name[:end], "/") {
		if p.tops[name[:end]] {
			return name[end+1:]
		}
	}
	return ""
}

func (p *parser) removeTops() {
	for _, i := range p.withTop {
		if f, rest := &p.files[i], p.belowTop(p.files[i].Path); rest != "" {
			f.Path, f.FullPath = rest, f.Path
		}
	}
}

// isEpoch reports whether a name is followed by a tab and the start of 1970.
func isEpoch(field string) bool {
	_, stamp, _ := strings.Cut(field, "\t")
	when, err := time.Parse("2006-01-02 15:04:05 -0700", strings.TrimSpace(stamp))
	return err == nil && when.Unix() == 0
}
