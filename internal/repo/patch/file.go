package patch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Status is what a diff does to a file.
type Status string

// The statuses.
const (
	Created  Status = "added"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
	Copied   Status = "copied"
	Modified Status = "modified"
	// Unmerged is a file with an open conflict, which has no staged version.
	Unmerged Status = "unmerged"
	// OneSided is a file that `diff -r` saw in only one folder, and did not show.
	OneSided Status = "one-sided"
)

// Git's file modes.
const (
	ModeRegular    fs.FileMode = 0o100644
	ModeExecutable fs.FileMode = 0o100755
	ModeSymlink    fs.FileMode = 0o120000
	ModeSubmodule  fs.FileMode = 0o160000
)

// GitHeader starts each file of a git diff.
const GitHeader = "diff --git "

// recodedNote starts the line that follows a Recoded file. To git it is text between files.
const recodedNote = "Line endings or encoding changed in "

// File is one file of a diff.
type File struct {
	Path string
	// OldPath is set for a rename or a copy.
	OldPath          string
	Status           Status
	OldMode, NewMode fs.FileMode
	// OldID and NewID are git's ids of the two contents, where the diff gives them.
	OldID, NewID string
	// Binary means that the content differs and is not shown.
	Binary bool
	// Omitted means the same of content that may be text, as in the output of `diff --brief`.
	Omitted bool
	// Recoded means that the line endings or the encoding changed, which the hunks do not show.
	Recoded bool
	Hunks   string
}

// Is reports whether the file has this mode on either side.
func (f File) Is(mode fs.FileMode) bool { return f.OldMode == mode || f.NewMode == mode }

// ParseGitHeader reads the lines that git writes before a file's first hunk.
func ParseGitHeader(header string) (File, error) {
	files, _, err := gitdiff.Parse(strings.NewReader(standardHeader(header)))
	if err != nil {
		return File{}, err
	}
	if len(files) != 1 {
		return File{}, errors.New("no file is named")
	}
	g := files[0]
	f := File{
		Path: cmp.Or(g.NewName, g.OldName), Status: Modified, OldMode: g.OldMode, NewMode: g.NewMode,
		OldID: g.OldOIDPrefix, NewID: g.NewOIDPrefix, Binary: strings.Contains(header, "\nBinary files "),
	}
	switch {
	case g.IsNew:
		f.Status = Created
	case g.IsDelete:
		f.Status = Deleted
	case g.IsRename:
		f.Status, f.OldPath = Renamed, g.OldName
	case g.IsCopy:
		f.Status, f.OldPath = Copied, g.OldName
	}
	return f, nil
}

// standardHeader rewrites the headers that gitdiff misreads: those made with --no-prefix, and
// those with a name that ends in a backslash.
func standardHeader(header string) string {
	first, rest, _ := strings.Cut(header, "\n")
	names := strings.TrimPrefix(first, GitHeader)
	name := names[:len(names)/2]
	unprefixed := names == name+" "+name
	if unprefixed {
		first = GitHeader + quote("a/"+unquote(name)) + " " + quote("b/"+unquote(name))
	}
	if unprefixed || strings.Contains(rest, "\nrename to ") || strings.Contains(rest, "\ncopy to ") {
		rest, _, _ = strings.Cut("\n"+rest, "\n--- ")
		rest = strings.TrimPrefix(rest, "\n") + "\n"
	}
	return strings.ReplaceAll(first+"\n"+rest, `\\"`, `\134"`)
}

// plainFile reads the names in the ---, +++ pair of `diff -u`.
func plainFile(before, after string) File {
	before, after = nameIn(before), nameIn(after)
	_, oldRest, _ := strings.Cut(before, "/")
	_, newRest, _ := strings.Cut(after, "/")
	f := File{Path: after, Status: Modified}
	switch {
	case before == "/dev/null":
		f.Path, f.Status = strings.TrimPrefix(after, "b/"), Created
	case after == "/dev/null":
		f.Path, f.Status = strings.TrimPrefix(before, "a/"), Deleted
	case before != after && oldRest == newRest && newRest != "":
		f.Path = newRest // the same file under two top folders
	case strings.HasPrefix(before, "a/"):
		f.Path = strings.TrimPrefix(after, "b/")
	case before != "" && strings.HasPrefix(after, before+"."):
		f.Path = before // x.go against x.go.new
	}
	f.Path = path.Clean(f.Path)
	return f
}

// nameIn reads a name that may be followed by a tab and a time.
func nameIn(field string) string {
	name, _, _ := strings.Cut(field, "\t")
	return unquote(strings.TrimSpace(name))
}

func unquote(name string) string {
	if text, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return text
	}
	return name
}

// quote writes a name so that it stays on one line and can be read back.
func quote(name string) string {
	if quoted := strconv.Quote(name); len(quoted) != len(name)+2 {
		return quoted
	}
	return name
}

// String writes the file as git would.
func (f File) String() string {
	var b strings.Builder
	before, after := quote("a/"+cmp.Or(f.OldPath, f.Path)), quote("b/"+f.Path)
	b.WriteString(GitHeader + before + " " + after + "\n")
	oldMode := cmp.Or(f.OldMode, ModeRegular)
	newMode := cmp.Or(f.NewMode, oldMode)
	switch {
	case f.Status == Created:
		fmt.Fprintf(&b, "new file mode %o\n", newMode)
		before = "/dev/null"
	case f.Status == Deleted:
		fmt.Fprintf(&b, "deleted file mode %o\n", oldMode)
		after = "/dev/null"
	case oldMode != newMode, oldMode == ModeSubmodule, f.Hunks == "" && !f.Binary && !f.Omitted && f.OldPath == "":
		fmt.Fprintf(&b, "old mode %o\nnew mode %o\n", oldMode, newMode)
	}
	if verb, ok := map[Status]string{Renamed: "rename", Copied: "copy"}[f.Status]; ok {
		fmt.Fprintf(&b, "%s from %s\n%[1]s to %[3]s\n", verb, quote(f.OldPath), quote(f.Path))
	}
	switch {
	case f.Omitted:
		fmt.Fprintf(&b, "Files %s and %s differ\n", before, after)
	case f.Binary:
		fmt.Fprintf(&b, "Binary files %s and %s differ\n", before, after)
	case f.Hunks != "":
		fmt.Fprintf(&b, "--- %s\n+++ %s\n%s", before, after, f.Hunks)
	}
	if f.Recoded {
		b.WriteString(recodedNote + quote(f.Path) + "\n")
	}
	return b.String()
}
