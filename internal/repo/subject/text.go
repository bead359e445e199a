package subject

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

const maxTitle = 72

// reasonBareMerge marks the one kind of skip that is not a file.
const reasonBareMerge = "a merge without its diff; use --base or --commit"

// notAPatch is the one answer to every form of diff that prr does not read.
const notAPatch = "has lines like a diff's that are not read as a patch, so they are sent whole, with no exclusions and no check for gaps; " +
	"to have those, use a git flag such as --base, or the whole output of git diff or diff -u"

// FromText makes a subject of a text, which is a diff if the text is one. It reads no file.
func FromText(text string, rules schema.SubjectRules) (schema.Subject, error) {
	return fromText(text, "", rules)
}

func fromText(text, root string, rules schema.SubjectRules) (schema.Subject, error) {
	if err := checkLimits(schema.Subject{Text: text}); err != nil {
		return schema.Subject{}, err
	}
	text, _ = filetext.Content{Data: []byte(text)}.Text()
	p, ok, err := asPatch(text)
	if err != nil {
		return schema.Subject{}, err
	}
	if !ok {
		first, _, _ := strings.Cut(strings.TrimLeft(text, "# \t\n"), "\n")
		return schema.Subject{Kind: schema.SubjectText, Title: plaintext.Title(first, maxTitle), Text: text}, nil
	}
	s := fromPatch(p, root, rules)
	return s, checkLimits(s)
}

// FromOutput is FromText for what a step gave, such as a truncated diff. What is no whole patch is read
// as words, without the content of the files that a whole one would skip.
func FromOutput(text string, rules schema.SubjectRules) schema.Subject {
	s, err := FromText(text, rules)
	if err == nil {
		return s
	}
	text, _ = filetext.Content{Data: []byte(text)}.Text()
	p, words := patch.Salvage(patch.Uncolour(text), func(f patch.File) bool { return skipChange(supplied(f), rules).Reason != "" })
	s = schema.Subject{Kind: schema.SubjectText, Text: words, Skipped: fromPatch(p, "", rules).Skipped}
	if p.Stray != nil {
		s.Skipped = append(s.Skipped, schema.Skip{Path: "a step's diff", Reason: p.Stray.Error(), Gap: true})
	}
	if patch.LacksMerge(err) {
		s.Skipped = append(s.Skipped, schema.Skip{Path: "a step's diff", Reason: err.Error(), Gap: true})
	}
	return s
}

// asPatch tells a patch from prose that contains one. Output of git or diff must be whole, or it is
// refused. Other text is a patch only if it is mostly one, outside any Markdown fence.
func asPatch(text string) (p patch.Patch, ok bool, err error) {
	text = patch.Uncolour(text)
	if !strings.Contains(strings.TrimSpace(text), "\n") && strings.Contains(text, "\r@@ -") && patch.Opens(strings.ReplaceAll(text, "\r", "\n")) {
		return p, false, errors.New("the patch ends its lines with CR alone; save it with LF or CRLF")
	}
	p, err = patch.Find(text)
	return p, len(p.Files) > 0, err
}

// fromPatch keeps whatever is not part of a file, such as commit messages, as the focus.
// Saved and piped patches both end here. An absolute name under root becomes one from there, so that rules and areas apply to it.
func fromPatch(p patch.Patch, root string, rules schema.SubjectRules) schema.Subject {
	fromRoot := func(name string) string {
		if root != "" && filepath.IsAbs(name) {
			name, _ = relative(root, name)
		}
		// Git drops the slash that starts an absolute name. Under a root such as /app, app/x is as likely an ordinary one.
		if rest, ok := strings.CutPrefix("/"+name, root+"/"); ok && strings.Count(root, "/") > 1 {
			return rest
		}
		return name
	}
	changes := make([]git.FileDiff, len(p.Files))
	for i, f := range p.Files {
		f.Path, f.OldPath = fromRoot(f.Path), fromRoot(f.OldPath)
		for n, name := range f.OtherPaths {
			f.OtherPaths[n] = fromRoot(name)
		}
		for _, name := range f.AbsolutePaths {
			if name = fromRoot(name); !filepath.IsAbs(name) {
				f.FullPaths = append(f.FullPaths, name)
			}
		}
		f.OtherPaths = slices.DeleteFunc(f.OtherPaths, func(name string) bool { return name == f.Path })
		changes[i] = supplied(f)
	}
	s := schema.Subject{Kind: schema.SubjectDiff, Title: "patch", Text: strings.TrimSpace(p.Prose)}
	addChanges(&s, changes, rules)
	for _, id := range p.BareMerges {
		s.Skipped = append(s.Skipped, schema.Skip{Path: fmt.Sprintf("commit %.7s", id), Reason: reasonBareMerge, Gap: true})
	}
	return s
}

// supplied judges a file of a patch, which comes without the contents that git would be asked for.
func supplied(f patch.File) git.FileDiff {
	if f.Status != patch.Created && f.Status != patch.Deleted {
		f.Recoded = f.Recoded || recodes(f.Hunks)
	}
	f.Hunks = withoutByteOrderMarks(f.Hunks)
	// With no bytes to judge by, only its names can vouch for binary content.
	isData, wasData := filetext.NamedAsData(f.Path), filetext.NamedAsData(cmp.Or(f.OldPath, f.Path))
	if f.Status == patch.Deleted && !isData {
		f.Binary = false // so that the reviewers are told of the deletion
	}
	return git.FileDiff{File: f, Disguised: f.Binary && (!isData || !wasData) || wasData && !isData}
}

// recodes reports whether hunks, which have lost their CRs, change line endings or a byte order mark.
// A diff replaces a line with itself, at the edge of a change, for no other reason.
func recodes(hunks string) bool {
	var removed, added []string
	for line := range strings.Lines(strings.ReplaceAll(hunks, "\n\\", "\\") + "\n") {
		switch {
		case line[0] == patch.Removed:
			removed = append(removed, line[1:])
		case line[0] == patch.Added:
			added = append(added, line[1:])
		case len(removed) > 0 && len(added) > 0 && (removed[0] == added[0] || removed[len(removed)-1] == added[len(added)-1]):
			return true
		default:
			removed, added = removed[:0], added[:0]
		}
	}
	return strings.Contains(hunks, "\n-\uFEFF") != strings.Contains(hunks, "\n+\uFEFF")
}

// withoutByteOrderMarks removes the mark from each side's first line. Anywhere else it is content.
func withoutByteOrderMarks(hunks string) string {
	if !strings.Contains(hunks, "\uFEFF") {
		return hunks
	}
	lines := strings.SplitAfter(hunks, "\n")
	ranges, _, _ := strings.Cut(strings.ReplaceAll(lines[0], ",", " "), " @@")
	for _, side := range []string{"-", "+"} {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, side) || strings.HasPrefix(line, " ") })
		if at >= 0 && strings.Contains(ranges+" ", side+"1 ") {
			lines[at] = lines[at][:1] + strings.TrimPrefix(lines[at][1:], "\uFEFF")
		}
	}
	return strings.Join(lines, "")
}
