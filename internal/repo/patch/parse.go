package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
)

// errCombined is the error for the diff of a merge against all its parents at once.
var errCombined = errors.New("this is a combined diff of a merge (diff --cc), which leaves changes out; " +
	"use --commit REV, or pipe `git diff REV^ REV`")

// errBareMerge is the error for what `git show` prints of a merge that had no conflict.
var errBareMerge = errors.New("this is a merge commit without its diff; use --commit REV, or pipe `git diff REV^ REV`")

// LacksMerge reports whether Parse refused a merge's text because reading all of it would not show the change.
func LacksMerge(err error) bool { return errors.Is(err, errCombined) || errors.Is(err, errBareMerge) }

// errNotUnified is the error for changes in another of diff's formats, beside files that could be read.
var errNotUnified = errors.New("this diff is not in the unified format; make it again with diff -u")

// Patch is a text taken apart into the files that it changes and everything else.
type Patch struct {
	Files []File
	// Prose is every line that belongs to no file, such as commit messages.
	Prose string
	// BareMerges are the merge commits that it names and has no diff for.
	BareMerges []string
	// Stray is the fault that a text with no files would have if it were joined to a patch.
	Stray error
}

var (
	colour        = lazy.Regexp(`\x1b\[[0-9;]*[mK]`)
	colouredHunks = lazy.Regexp(`(?m)^(\x1b\[[0-9;]*m)+(@@|diff --|commit )`)
	padded        = lazy.Regexp(`(?m)^(---|\+\+\+|index|similarity|new) .*\S +$`)
	padding       = lazy.Regexp(`(?m) +$`)
	mailLine      = lazy.Regexp(`^From [0-9a-f]{7,64} \w{3} \w{3} `)
	// commandLine is how diff, comparing folders, repeats its command before each file.
	commandLine = lazy.Regexp(`\ndiff '?-(?:[^-]|-[^g]).*\n--- `)
	otherFormat = lazy.Regexp(`^(\d+(,\d+)?[acd]\d+(,\d+)?$|\*\*\* )`)
	commitLine  = lazy.Regexp(`^commit ([0-9a-f]{7,64})\b`)
	// submoduleLine is how git writes a moved submodule under diff.submodule=log.
	submoduleLine = lazy.Regexp(`^Submodule (.+) [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}`)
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
	p := newParser(text)
	for p.at < len(text) {
		if err := p.item(); err != nil {
			return Patch{Prose: p.prose.String() + text[p.at:]}, err
		}
	}
	p.endCommit()
	if len(p.files) == 0 && p.commits > 0 && len(p.bareMerges) == p.commits {
		return Patch{Prose: text}, errBareMerge
	}
	if p.stray != nil && len(p.files) > 0 {
		return Patch{Prose: p.prose.String()}, p.stray
	}
	p.translatedNotices()
	p.removeTops()
	return Patch{Files: p.files, Prose: p.prose.String(), BareMerges: p.bareMerges, Stray: p.stray}, nil
}

type parser struct {
	text  string
	at    int
	files []File
	prose strings.Builder
	// reading is the last file whose header was read.
	reading File
	// tops are the two folders that `diff -r` compared, which are no part of a file's path.
	tops map[string]bool
	// withTop indexes the files whose paths may still start with one of tops.
	withTop []int
	// ofFolders means that the text has diff's comparison of two folders.
	ofFolders bool
	// noIndex means that git compared two folders, whose names it keeps in every path.
	noIndex bool
	// stray is a fault in lines that are only prose, unless the text has files too.
	stray error
	// inMail means within a mail's message, which is not indented and may quote anything.
	inMail bool
	// hasWords means that some prose so far cannot be the rest of a hunk.
	hasWords bool
	// hasIDs means that the patch's maker writes index lines.
	hasIDs bool

	commits    int
	bareMerges []string
	// heading is the commit whose header lines are being read.
	heading string
	// merge is the commit being read, if it is a merge, and filesBefore how many files came before it.
	merge       string
	filesBefore int
}

func newParser(text string) *parser {
	return &parser{text: text, tops: map[string]bool{}, ofFolders: commandLine().MatchString("\n" + text)}
}

func (p *parser) startCommit(id string) {
	p.endCommit()
	p.commits, p.filesBefore, p.heading = p.commits+1, len(p.files), id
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
	case p.sees("diff --cc ", "diff --combined "), p.sees("@@@ -") && !p.inMail:
		return errCombined
	case p.sees(GitHeader):
		p.inMail = false
		return p.gitFile()
	case p.sees("--- ") && strings.HasPrefix(p.peek(1), "+++ "):
		p.inMail = false
		return p.unifiedFile()
	case p.inMail:
		p.inMail = strings.TrimSpace(line) != "---"
		p.addProse(line)
	case p.sees("Submodule ") && submoduleLine().MatchString(line):
		p.files = append(p.files, File{Path: submoduleLine().FindStringSubmatch(line)[1], Status: Modified, OldMode: ModeSubmodule, NewMode: ModeSubmodule})
	case p.sees("@@ -") && len(p.files) > 0:
		return p.broken("a hunk belongs to no file")
	case p.seesCommand() && strings.HasPrefix(p.peek(1), "--- ") && strings.HasPrefix(p.peek(2), "+++ "):
	case p.seesCutHeader():
		return p.broken("a file's header is not whole")
	case p.sees("Common subdirectories: ") && (p.ofFolders || p.prose.Len() == 0):
	case p.sees(recodedNote) && len(p.files) > 0:
		p.files[len(p.files)-1].Recoded = true
	case p.sees("* Unmerged path "):
		p.files = append(p.files, File{Path: strings.TrimPrefix(line, "* Unmerged path "), Status: Unmerged})
	case p.notice(line):
	default:
		p.noteProse(line)
		p.addProse(line)
	}
	p.take()
	return nil
}

func (p *parser) addProse(line string) { p.prose.WriteString(line + "\n") }

// noteProse keeps track of what a line outside any file says of those that follow.
func (p *parser) noteProse(line string) {
	switch {
	case p.sees("commit ") && commitLine().MatchString(line):
		p.startCommit(commitLine().FindStringSubmatch(line)[1])
	case p.sees("Merge: ") && p.heading != "":
		p.merge = p.heading
	case strings.TrimSpace(line) == "":
		p.heading = ""
	case p.sees("From "):
		p.inMail = mailLine().MatchString(line)
	case p.stray != nil:
	case p.sees("@@ -") && !p.hasWords:
		p.stray = p.broken("a hunk belongs to no file")
	case p.seesCommand() && otherFormat().MatchString(p.peek(1)):
		p.stray = errNotUnified
	}
	p.hasWords = p.hasWords || !p.sees(" ", "+", "-", "@@", `\`, "\n")
}

func (p *parser) seesCommand() bool { return p.sees("diff -", "diff '-") }

// seesCutHeader reports whether, after a file, the text ends within the next header of `diff -u`.
func (p *parser) seesCutHeader() bool {
	if len(p.files) == 0 {
		return false
	}
	_, rest, _ := strings.Cut(p.text[p.at:], "\n")
	switch {
	case p.seesCommand() && p.ofFolders:
		if strings.HasPrefix(rest, "-") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
	case p.sees("--- a/"), p.sees("--- ") && strings.Contains(p.peek(0), "\t"):
	default:
		return false
	}
	return strings.TrimLeft(rest, "+\n") == ""
}

// unifiedFile reads a file of `diff -u`. With -N, diff dates an absent side to the epoch.
func (p *parser) unifiedFile() error {
	before, after := p.take()[len("--- "):], p.take()[len("+++ "):]
	f := p.plainFile(before, after)
	f.mayEndAtSpace(before)
	f.mayEndAtSpace(after)
	switch {
	case isEpoch(before) && p.sees("@@ -0,0 "):
		f.Status = Created
	case isEpoch(after) && strings.Contains(p.peek(0), " +0,0 @@"):
		f.Status = Deleted
	}
	return p.hunks(f, diffCut)
}

func (p *parser) gitFile() error {
	start := p.at
	p.take()
	for p.sees("old mode ", "new mode ", "deleted file mode ", "new file mode ", "copy from ", "copy to ",
		"rename from ", "rename to ", "similarity index ", "dissimilarity index ", "index ", "--- ", "+++ ") {
		p.take()
	}
	header := p.text[start:p.at]
	f, err := suppliedHeader(unpadded(header))
	if err != nil {
		return p.broken("a file's header cannot be read (" + err.Error() + ")")
	}
	p.learnTops(f)
	p.hasIDs = p.hasIDs || f.NewID != ""
	lacksIDs := p.hasIDs && f.NewID == "" && p.at == len(p.text) && (f.Status == Created || f.Status == Deleted)
	isEdited := strings.Contains(header, "\nsimilarity index ") && !strings.Contains(header, "\nsimilarity index 100%")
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
		if p.reading = f; !p.binaryData() {
			return p.broken("the binary data of " + quote(f.Path) + " is not whole")
		}
	case p.sees(GitHeader) && f.NewID != "" && needsHunks(f) && !strings.Contains(header, "\n--- "):
		f.Omitted = f.Status != Deleted // as under -w or -D; the next header shows that nothing was cut
	case p.sees("@@"), strings.Contains(header, "\n--- "), needsHunks(f), lacksIDs, isEdited:
		return p.hunks(f, gitCut)
	}
	p.files = append(p.files, f)
	return nil
}

// binaryData passes over the blocks of a binary patch, and reports whether they look whole.
func (p *parser) binaryData() bool {
	blocks := 0
	for ; p.sees("literal ", "delta "); blocks++ {
		p.take()
		last := ""
		for isBase85(strings.TrimSpace(p.peek(0))) {
			last = p.take()
		}
		switch {
		case last == "":
			return false
		case p.at == len(p.text):
			// A shell's $(...) drops the closing blank line. Only a full line, which starts with z, suggests more.
			return last[0] != 'z' || blocks > 0 && !strings.HasSuffix(p.text, "\n")
		case strings.TrimSpace(p.peek(0)) == "":
			p.take()
		case !p.sees("literal ", "delta ", GitHeader, "-- "):
			return false
		}
	}
	return blocks > 0
}

// isBase85 reports whether a line is as long as its first letter, which counts its bytes, says.
func isBase85(line string) bool {
	const counts = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	if line == "" || strings.Contains(line, " ") {
		return false
	}
	size := strings.IndexByte(counts, line[0]) + 1
	return size > 0 && len(line) == 1+(size+3)/4*5
}

// unpadded removes the spaces that copying from a terminal leaves at the end of each line. It goes by
// the lines that git never ends in a space: after --- and +++, a name that does is followed by a tab.
func unpadded(header string) string {
	if !padded().MatchString(header) {
		return header
	}
	return padding().ReplaceAllString(header, "")
}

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

func (p *parser) hunks(f File, headingCut int) error {
	if p.reading = f; p.sees("@@@ -") {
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
		return p.broken(quote(f.Path) + " has a header and no hunk, which git's -w and -D also cause")
	}
	f.Hunks = withoutWordsCutAt(headingCut, strings.TrimSuffix(p.text[start:p.at], "\n")+"\n")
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
	afterBlank, afterDashes := false, false
	for line := range strings.Lines(p.text[p.at:]) {
		isIndented := strings.HasPrefix(line[1:], "  ") || strings.HasPrefix(line[1:], "\t")
		switch {
		case line == "\n":
			afterBlank = true
		case line[0] == Kept:
		case line[0] == Added:
			isHeader := afterDashes && strings.HasPrefix(line, "++")
			return !isHeader && (!afterBlank || isIndented) // a remark can start with "+1"
		case line[0] != Removed, strings.Trim(line, "- \n") == "" && strings.HasPrefix(line, "--"):
			return false
		case strings.HasPrefix(line, "--"):
			afterDashes = true
		case !afterBlank && (isIndented || !strings.HasPrefix(line, "- ")):
			return true
		}
	}
	return false
}
