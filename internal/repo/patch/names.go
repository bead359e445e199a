package patch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// suppliedHeader is ParseGitHeader for a header that git may not have written, whose names can disagree.
func suppliedHeader(header string) (File, error) {
	f, err := ParseGitHeader(header)
	first, rest, _ := strings.Cut(header, "\n")
	at, old, now := max(strings.LastIndex(first, " b/"), strings.LastIndex(first, ` "b/`)), "a/", "b/"
	if at < 0 && strings.Count(first, " ") == strings.Count(GitHeader, " ")+1 {
		at, old, now = strings.LastIndex(first, " "), "1/", "2/" // mnemonic prefixes, or none
	}
	if err != nil && at > len(GitHeader) && !strings.Contains(header, "\n--- ") {
		// With --no-index the two names differ, and without hunks no other line gives them.
		name := strings.TrimPrefix(unquote(first[at+1:]), now)
		f, err = ParseGitHeader(GitHeader + quote("a/"+name) + " " + quote("b/"+name) + "\n" + rest)
		f.alsoNamed(strings.TrimPrefix(unquote(first[len(GitHeader):at]), old))
	}
	if err != nil {
		return File{}, err
	}
	if f.Path = path.Clean(f.Path); f.OldPath != "" {
		f.OldPath = path.Clean(f.OldPath)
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
		prefix, unprefixed, _ := strings.Cut(written, "/")
		if len(prefix) > 1 && name != want {
			f.FullPaths = append(f.FullPaths, name) // git's own prefixes are one character, so this may be a folder
		}
		switch unprefixed = path.Clean(strings.TrimSpace(unprefixed)); {
		case name == devNull, name == want, unprefixed == strings.TrimPrefix(want, "/"):
		case dropsNames(header) && !strings.HasSuffix(name, want):
			return File{}, fmt.Errorf("it names both %s and %s", quote(want), quote(name))
		default:
			f.alsoNamed(unprefixed)
		}
		f.mayEndAtSpace(line[len("--- "):])
	}
	return f, nil
}

// alsoNamed records another name of a file, unless it is that of a backup.
func (f *File) alsoNamed(name string) {
	name = path.Clean(name)
	suffix, extends := strings.CutPrefix(name, f.Path)
	if !extends || !slices.Contains([]string{"", ".orig", ".old", ".new", ".bak", "~"}, suffix) {
		f.OtherPaths = append(f.OtherPaths, name)
	}
}

// mayEndAtSpace takes a field after --- or +++. With no quotes and no tab, patch ends its name at the first space.
func (f *File) mayEndAtSpace(field string) {
	if field = strings.TrimRight(field, " \n"); strings.Contains(field, "\t") || strings.HasPrefix(field, `"`) {
		return
	}
	if strings.Contains(field, " ") {
		for _, name := range append([]string{f.Path}, f.OtherPaths...) {
			start, _, _ := strings.Cut(name, " ")
			f.alsoNamed(start)
		}
	}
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
		p.underTops(&f, newRest, before, after)
	case p.ofFolders && tail != "":
		p.underTops(&f, tail, before, after)
	default:
		if old, ok := strings.CutPrefix(before, "a/"); ok {
			before, after = old, strings.TrimPrefix(after, "b/")
		}
		if before != "" && strings.HasPrefix(after, before+".") {
			before, after = after, before // x.go against x.go.new
		}
		f.Path = path.Clean(after)
		f.alsoNamed(before)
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

// commonTail returns the longest path in which both names end.
func commonTail(before, after string) string {
	a, b := strings.Split(path.Clean(before), "/"), strings.Split(path.Clean(after), "/")
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return strings.Join(b[len(b)-n:], "/")
}

// underTops names a file by its path below the compared folders, and learns those from its whole names.
func (p *parser) underTops(f *File, below string, names ...string) {
	f.Path = path.Clean(below)
	for _, name := range names {
		top, ok := strings.CutSuffix(path.Clean(name), "/"+f.Path)
		if !ok {
			continue
		}
		if p.tops[top] = true; top == "a" || top == "b" {
			continue
		}
		if path.IsAbs(top) {
			f.AbsolutePaths = append(f.AbsolutePaths, path.Clean(name))
		}
		if path.IsAbs(top) || strings.HasPrefix(top, "../") {
			top = path.Base(top) // the folders above may be none of the project's
		}
		f.FullPaths = append(f.FullPaths, path.Join(top, f.Path))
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

// learnTops takes the compared folders from the two names that `git diff --no-index` gives a file.
func (p *parser) learnTops(f File) {
	for _, other := range f.OtherPaths {
		if tail := commonTail(other, f.Path); tail != "" {
			p.tops[strings.TrimSuffix(other, "/"+tail)], p.tops[strings.TrimSuffix(f.Path, "/"+tail)], p.noIndex = true, true, true
		}
	}
}

func (p *parser) removeTops() {
	for i, f := range p.files {
		if rest := p.belowTop(f.Path); p.noIndex && rest != "" {
			p.files[i].FullPaths = append(f.FullPaths, rest)
		}
	}
	for _, i := range p.withTop {
		if f, rest := &p.files[i], p.belowTop(p.files[i].Path); rest != "" {
			p.underTops(f, rest, f.Path)
		}
	}
}

// isEpoch reports whether a name is followed by a tab and the start of 1970.
func isEpoch(field string) bool {
	_, stamp, _ := strings.Cut(field, "\t")
	if when, err := time.Parse(time.DateTime, strings.TrimSpace(stamp)); err == nil {
		return when.Sub(time.Unix(0, 0)).Abs() < 24*time.Hour // macOS gives no zone
	}
	when, err := time.Parse("2006-01-02 15:04:05 -0700", strings.TrimSpace(stamp))
	return err == nil && when.Unix() == 0
}
