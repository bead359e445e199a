package patch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode/utf8"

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

const devNull = "/dev/null"

// recodedNote starts the line that follows a Recoded file. To git it is text between files.
const recodedNote = "Line endings or encoding changed in "

// File is one file of a diff.
type File struct {
	Path string
	// OldPath is set for a rename or a copy.
	OldPath string
	// OtherPaths are further names in a supplied patch, to which a tool may apply the change instead.
	OtherPaths []string
	// FullPaths are Path under other guesses at which folders are the top of a comparison.
	FullPaths []string
	// AbsolutePaths are its whole names in compared folders, which count if they are in the repository.
	AbsolutePaths    []string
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
	if name, ok := unprefixedName(first); ok {
		first = GitHeader + quote("a/"+name) + " " + quote("b/"+name)
	}
	if dropsNames(header) {
		rest, _, _ = strings.Cut("\n"+rest, "\n--- ")
		rest = strings.TrimPrefix(rest, "\n") + "\n"
	}
	if header = first + "\n" + rest; strings.Contains(header, `\\"`) {
		return strings.ReplaceAll(header, `\\`, `\134`)
	}
	return header
}

func unprefixedName(firstLine string) (name string, ok bool) {
	names := strings.TrimPrefix(firstLine, GitHeader)
	name = names[:len(names)/2]
	return unquote(name), names == name+" "+name
}

// dropsNames reports whether a header is read without its --- and +++ lines, whose prefixes are unknown.
func dropsNames(header string) bool {
	first, _, _ := strings.Cut(header, "\n")
	_, unprefixed := unprefixedName(first)
	return unprefixed || strings.Contains(header, "\nrename to ") || strings.Contains(header, "\ncopy to ")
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
	if len(strconv.Quote(name)) == len(name)+2 && !strings.HasSuffix(name, " ") {
		return name
	}
	var b strings.Builder
	for name != "" {
		_, size := utf8.DecodeRuneInString(name)
		escaped := strconv.Quote(name[:size])
		if escaped = escaped[1 : len(escaped)-1]; len(escaped) == size || len(escaped) == len(`\n`) {
			b.WriteString(escaped)
		} else { // git has no \x or \u
			for i := range size {
				fmt.Fprintf(&b, `\%03o`, name[i])
			}
		}
		name = name[size:]
	}
	return `"` + b.String() + `"`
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
		before = devNull
	case f.Status == Deleted:
		fmt.Fprintf(&b, "deleted file mode %o\n", oldMode)
		after = devNull
	case oldMode != newMode, oldMode == ModeSubmodule, oldMode == ModeSymlink, f.Hunks == "" && !f.Binary && !f.Omitted && f.OldPath == "":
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
		fmt.Fprintf(&b, "--- %s\n+++ %s\n%s", ended(before), ended(after), f.Hunks)
	}
	if f.Recoded {
		b.WriteString(recodedNote + quote(f.Path) + "\n")
	}
	return b.String()
}

// ended marks the end of a name that has a space with a tab, as git does.
func ended(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
