package patch

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// errCombined is the error for the diff of a merge against all its parents at once.
var errCombined = errors.New("this is a combined diff of a merge (diff --cc), which leaves changes out; " +
	"use --commit REV, or pipe `git diff REV^ REV`")

// errBareMerge is the error for what `git show` prints of a merge that had no conflict.
var errBareMerge = errors.New("this is a merge commit without its diff; use --commit REV, or pipe `git diff REV^ REV`")

// Patch is a text taken apart into the files that it changes and everything else.
type Patch struct {
	Files []File
	// Prose is every line that belongs to no file, such as commit messages.
	Prose string
	// BareMerges are the merge commits that it names and has no diff for.
	BareMerges []string
}

var (
	colour        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`) })
	colouredHunks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\x1b\[[0-9;]*m)+(@@|diff --|commit )`) })
	padding       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^((?:---|\+\+\+) .*\S) +$`) })
	commitLine    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^commit ([0-9a-f]{7,64})\b`) })
	// submoduleLine is how git writes a moved submodule under diff.submodule=log.
	submoduleLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Submodule (.+) [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}`) })
)

// Uncolour removes the terminal colours of a coloured diff, and leaves any other text alone.
func Uncolour(text string) string {
	if !strings.Contains(text, "\x1b[") || !colouredHunks().MatchString(text) {
		return text
	}
	return strings.ReplaceAll(colour().ReplaceAllString(text, ""), "\r\n", "\n")
}

// Parse finds the files in a git diff, a `diff -u` or a series of patches. Unlike gitdiff.Parse,
// it keeps the text between files, and refuses what it cannot account for. With an error, Prose is
// all that did not read as a patch.
func Parse(text string) (Patch, error) {
	p := parser{text: text, tops: map[string]bool{}}
	for p.at < len(text) {
		if err := p.item(); err != nil {
			return Patch{Prose: p.prose.String() + text[p.at:]}, err
		}
	}
	p.endCommit()
	if len(p.files) == 0 && p.commits > 0 && len(p.bareMerges) == p.commits {
		return Patch{Prose: text}, errBareMerge
	}
	for i, f := range p.files {
		if top, rest, ok := strings.Cut(f.Path, "/"); ok && f.Status == OneSided && p.tops[top] {
			p.files[i].Path = rest
		}
	}
	return Patch{Files: p.files, Prose: p.prose.String(), BareMerges: p.bareMerges}, nil
}

type parser struct {
	text  string
	at    int
	files []File
	prose strings.Builder
	// tops are the two folders that `diff -r` compared, which are no part of a file's path.
	tops map[string]bool

	commits    int
	bareMerges []string
	// merge is the commit being read, if it is a merge, and filesBefore how many files came before it.
	merge       string
	filesBefore int
}

func (p *parser) startCommit(id string) {
	p.endCommit()
	p.commits, p.filesBefore = p.commits+1, len(p.files)
	if strings.HasPrefix(p.peek(1), "Merge: ") {
		p.merge = id
	}
}

func (p *parser) endCommit() {
	if p.merge != "" && len(p.files) == p.filesBefore {
		p.bareMerges = append(p.bareMerges, p.merge)
	}
	p.merge = ""
}

// peek returns the line that is ahead lines further on.
func (p *parser) peek(ahead int) string {
	line, rest := "", p.text[p.at:]
	for range ahead + 1 {
		line, rest, _ = strings.Cut(rest, "\n")
	}
	return line
}

func (p *parser) take() string {
	line := p.peek(0)
	p.at = min(p.at+len(line)+1, len(p.text))
	return line
}

func (p *parser) sees(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.text[p.at:], prefix) })
}

func (p *parser) broken(what string) error {
	return fmt.Errorf("the patch is cut off or damaged at line %d: %s; make it again", strings.Count(p.text[:p.at], "\n")+1, what)
}

func (p *parser) item() error {
	line := p.peek(0)
	switch {
	case p.sees("diff --cc ", "diff --combined ", "@@@ -"):
		return errCombined
	case p.sees(GitHeader):
		return p.gitFile()
	case p.sees("--- ") && strings.HasPrefix(p.peek(1), "+++ "):
		return p.hunks(p.plainFile(p.take()[len("--- "):], p.take()[len("+++ "):]))
	case p.sees("@@ -") && len(p.files) > 0:
		return p.broken("a hunk belongs to no file")
	case p.sees("diff -") && strings.HasPrefix(p.peek(1), "--- "):
		// `diff -r` repeats its command line before each file.
	case p.sees("Common subdirectories: ") && p.prose.Len() == 0:
	case p.sees(recodedNote) && len(p.files) > 0:
		p.files[len(p.files)-1].Recoded = true
	case p.sees("Binary files ") && strings.HasSuffix(line, " differ"):
		before, after, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(line, "Binary files "), " differ"), " and ")
		f := p.plainFile(before, after)
		f.Binary = true
		p.files = append(p.files, f)
	case p.sees("Files ") && strings.HasSuffix(line, " differ") && strings.Contains(line, " and "):
		before, after, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(line, "Files "), " differ"), " and ")
		f := p.plainFile(before, after)
		f.Omitted = true
		p.files = append(p.files, f)
	case p.sees("Submodule ") && submoduleLine().MatchString(line):
		p.files = append(p.files, File{Path: submoduleLine().FindStringSubmatch(line)[1], Status: Modified, OldMode: ModeSubmodule, NewMode: ModeSubmodule})
	case p.sees("commit ") && commitLine().MatchString(line):
		p.startCommit(commitLine().FindStringSubmatch(line)[1])
		p.prose.WriteString(line + "\n")
	case p.sees("Only in ") && strings.Contains(line, ": ") && p.prose.Len() == 0:
		dir, name, _ := strings.Cut(strings.TrimPrefix(line, "Only in "), ": ")
		p.files = append(p.files, File{Path: path.Join(dir, name), Status: OneSided})
	case p.sees("* Unmerged path "):
		p.files = append(p.files, File{Path: strings.TrimPrefix(line, "* Unmerged path "), Status: Unmerged})
	default:
		p.prose.WriteString(line + "\n")
	}
	p.take()
	return nil
}

func (p *parser) plainFile(before, after string) File {
	f := plainFile(before, after)
	for _, name := range []string{before, after} {
		if top, rest, _ := strings.Cut(nameIn(name), "/"); rest == f.Path {
			p.tops[top] = true
		}
	}
	return f
}

func (p *parser) gitFile() error {
	start := p.at
	p.take()
	for p.sees("old mode ", "new mode ", "deleted file mode ", "new file mode ", "copy from ", "copy to ",
		"rename from ", "rename to ", "similarity index ", "dissimilarity index ", "index ", "--- ", "+++ ") {
		p.take()
	}
	header := p.text[start:p.at]
	f, err := ParseGitHeader(unpadded(header))
	if err != nil {
		return p.broken("a file's header cannot be read (" + err.Error() + ")")
	}
	switch {
	case p.sees("Binary files "):
		f.Binary = true
		p.take()
	case p.sees("Files "):
		f.Omitted = true
		p.take()
	case p.sees("GIT binary patch"):
		f.Binary = true
		p.take()
		for p.sees("literal ", "delta ") {
			for p.take() != "" { //nolint:revive // a blank line ends the data
			}
		}
	case p.sees("@@"), strings.Contains(header, "\n--- "), needsHunks(f):
		return p.hunks(f)
	}
	p.files = append(p.files, f)
	return nil
}

// unpadded removes the spaces that copying from a terminal leaves after the names on --- and +++
// lines. A name that really ends in a space is followed by a tab.
func unpadded(header string) string { return padding().ReplaceAllString(header, "$1") }

// needsHunks reports whether a header promises content, or would say nothing without it.
func needsHunks(f File) bool {
	if f.NewID == "" {
		return f.Status == Modified && f.NewMode == 0
	}
	// Only an empty file is added or deleted with no hunk. These are its ids under SHA-1 and SHA-256.
	id := strings.TrimLeft(f.OldID, "0") + strings.TrimLeft(f.NewID, "0")
	empty := strings.HasPrefix(id, "e69d") || strings.HasPrefix(id, "473a")
	return !empty || f.Status == Modified
}

func (p *parser) hunks(f File) error {
	if p.sees("@@@ -") {
		return errCombined
	}
	start := p.at
	for {
		before, after, _, ok := parseHunkHeader(p.peek(0))
		if !ok {
			break
		}
		p.take()
		if !p.body(before.count, after.count) {
			return p.broken(fmt.Sprintf("a hunk of %s does not have the lines that its header counts", quote(f.Path)))
		}
	}
	if p.at == start {
		return p.broken(quote(f.Path) + " has a header and no hunk")
	}
	f.Hunks = strings.TrimSuffix(p.text[start:p.at], "\n") + "\n"
	p.files = append(p.files, f)
	return nil
}

// body passes over one hunk's lines, and reports whether there were as many as promised.
func (p *parser) body(before, after int) bool {
	for before > 0 || after > 0 {
		if p.at == len(p.text) {
			return false
		}
		switch p.text[p.at] {
		case Kept, '\n': // editors and mailers strip the space from a blank line
			before, after = before-1, after-1
		case Added:
			after--
		case Removed:
			before--
		case '\\':
		default:
			return false
		}
		p.take()
	}
	if p.sees(`\ `) {
		p.take()
	}
	return before == 0 && after == 0 && !p.hunkGoesOn()
}

// hunkGoesOn reports whether a change follows the lines that were counted. A mail's signature, the
// next file's header and a list in prose do not count.
func (p *parser) hunkGoesOn() bool {
	rest := p.text[p.at:]
	for strings.HasPrefix(rest, " ") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return strings.HasPrefix(rest, "+") ||
		strings.HasPrefix(rest, "-") && !strings.HasPrefix(rest, "--") && !strings.HasPrefix(rest, "- ")
}
