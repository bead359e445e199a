package subject

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

const maxTitle = 72

// FromText makes a subject of a text, which is a diff if the text is one. It reads no file.
func FromText(text string, rules schema.SubjectRules) (schema.Subject, error) {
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
		title := plaintext.Line(strings.ToValidUTF8(first[:min(len(first), 8*maxTitle)], ""), maxTitle)
		return schema.Subject{Kind: schema.SubjectText, Title: title, Text: text}, nil
	}
	s := fromPatch(p, rules)
	return s, checkLimits(s)
}

// asPatch tells a patch from prose that contains one. Output of git or diff must be whole, or it is
// refused. Other text is a patch only if it is mostly one, outside any Markdown fence.
func asPatch(text string) (p patch.Patch, ok bool, err error) {
	text = patch.Uncolour(text)
	if !strings.Contains(strings.TrimSpace(text), "\n") && strings.Contains(text, "\r@@ -") && patch.Opens(strings.ReplaceAll(text, "\r", "\n")) {
		return p, false, errors.New("the patch ends its lines with CR alone; save it with LF or CRLF")
	}
	p, err = patch.Parse(text)
	if patch.Opens(text) {
		return p, len(p.Files) > 0, err
	}
	fenced := strings.Contains("\n"+p.Prose, "\n```") || strings.Contains("\n"+p.Prose, "\n~~~")
	switch {
	case fenced || len(p.Prose) >= len(text)/2:
		return p, false, nil
	case err != nil && strings.Contains(text, "\n"+patch.GitHeader):
		return p, false, err
	}
	return p, slices.ContainsFunc(p.Files, func(f patch.File) bool { return f.Hunks != "" }), nil
}

// fromPatch keeps whatever is not part of a file, such as commit messages, as the focus.
func fromPatch(p patch.Patch, rules schema.SubjectRules) schema.Subject {
	changes := make([]git.FileDiff, len(p.Files))
	for i, f := range p.Files {
		f.Hunks = withoutByteOrderMarks(f.Hunks)
		// With no bytes to judge by, only a name can vouch for binary content.
		changes[i] = git.FileDiff{File: f, Disguised: f.Binary && f.Status != patch.Deleted && !filetext.NamedAsData(f.Path)}
		if f.OldPath != "" && f.Hunks == "" && filetext.NamedAsData(f.OldPath) && !filetext.NamedAsData(f.Path) {
			changes[i].Disguised = true
		}
	}
	s := schema.Subject{Kind: schema.SubjectDiff, Title: "patch", Text: strings.TrimSpace(p.Prose)}
	addChanges(&s, changes, rules)
	for _, id := range p.BareMerges {
		s.Skipped = append(s.Skipped, schema.Skip{Path: fmt.Sprintf("commit %.7s", id), Reason: "a merge without its diff; use --base or --commit", Gap: true})
	}
	return s
}

func withoutByteOrderMarks(hunks string) string {
	if !strings.Contains(hunks, "\uFEFF") {
		return hunks
	}
	return strings.NewReplacer("\n+\uFEFF", "\n+", "\n-\uFEFF", "\n-", "\n \uFEFF", "\n ").Replace(hunks)
}
