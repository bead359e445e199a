// Package locate checks the places that findings cite against the version that was reviewed.
package locate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

// Locate returns the findings with File cleaned and Line, EndLine, Side, InDiff, Grounding, Code and
// Fingerprint set. root is the absolute top folder, from which absolute paths are made relative.
func Locate(findings []schema.Finding, s schema.Subject, files Files, root string) []schema.Finding {
	located := slices.Clone(findings)
	if len(located) == 0 {
		return located
	}
	l := newLocator(s, files, root)
	for i := range located {
		l.locate(&located[i])
	}
	return located
}

type locator struct {
	kind  schema.SubjectKind
	root  string
	files Files

	words *document
	// reviewed are the files that the subject shows. inSubject has them under both names, and the skipped files too.
	reviewed                  []*document
	inSubject, outsideSubject map[string]*document
	byBase                    map[string][]string
	folders                   []string
}

func newLocator(s schema.Subject, files Files, root string) *locator {
	if files == nil {
		files = snapshot.Versions{}
	}
	l := &locator{
		kind: s.Kind, root: root, files: files, words: textDocument("", s.Text, false),
		inSubject: map[string]*document{}, outsideSubject: map[string]*document{}, byBase: map[string][]string{},
	}
	entries := map[string][]schema.File{}
	for _, f := range s.Files {
		entries[f.Path] = append(entries[f.Path], f)
	}
	for _, f := range s.Files {
		if l.inSubject[f.Path] != nil {
			continue
		}
		d := textDocument(f.Path, f.Text, false)
		if s.Kind == schema.SubjectDiff {
			d = diffDocument(entries[f.Path], files)
		}
		l.reviewed = append(l.reviewed, d)
		l.know(f.Path, d)
	}
	for _, skip := range s.Skipped {
		l.know(skip.Path, &document{path: skip.Path, shown: none, whole: sync.OnceValue(func() []*page {
			text, _ := files.Read(skip.Path, false)
			return []*page{wholePage(text, false)}
		})})
	}
	for _, f := range s.Files {
		l.know(f.OldPath, l.inSubject[f.Path])
	}
	return l
}

func (l *locator) know(name string, d *document) {
	if name == "" || l.inSubject[name] != nil {
		return
	}
	l.inSubject[name] = d
	l.byBase[path.Base(name)] = append(l.byBase[path.Base(name)], name)
	if folder := path.Dir(name); len(l.folders) < maxFoldersTried && folder != "." && !slices.Contains(l.folders, folder) {
		l.folders = append(l.folders, folder)
	}
}

func (l *locator) locate(f *schema.Finding) {
	raw, cited := f.File, cite(f.File, l.root)
	c := claim{line: min(max(f.Line, 0), maxLine), endLine: min(max(f.EndLine, 0), maxLine), old: f.Side == "old"}
	var quoted int
	c.readings, quoted = readings(f.Quote)
	if c.line == 0 {
		c.line, c.endLine = cmp.Or(cited.line, quoted), cited.endLine
	}
	f.File, f.Line, f.EndLine, f.Side, f.InDiff, f.Code = cited.path, 0, 0, "new", false, nil
	var h hit
	if namesNothing(cited.path) && l.inSubject[raw] == nil {
		f.File = ""
		h, f.Grounding = l.withoutFile(c)
	} else {
		h, f.Grounding = l.withFile(c, raw, cited)
	}
	if h.document != nil {
		f.File = h.document.path
	}
	if h.page != nil {
		place(f, h.document, c.extend(h.match))
	}
	if h.reading.needle == "" && len(c.readings) > 0 {
		h.reading = c.readings[len(c.readings)-1]
	}
	f.Fingerprint = fingerprint(*f, h.reading.needle+strings.Join(h.reading.rest, ""))
}

func (l *locator) withFile(c claim, raw string, cited citation) (hit, schema.Grounding) {
	var meant *document
	for d, sure := range l.candidates(raw, cited) {
		if len(c.readings) > 0 {
			if h, ok := c.search(d); ok {
				return h, schema.Located
			}
		}
		if sure && meant == nil {
			meant = d
		}
		// A path that is the subject's own, or that comes with no quotation, leaves nothing to choose by.
		if sure && (len(c.readings) == 0 || d == l.inSubject[cited.path]) {
			break
		}
	}
	switch {
	case meant != nil && len(c.readings) > 0:
		return hit{document: meant}, schema.QuoteMissing
	case meant != nil:
		return c.withoutQuote(meant)
	case l.kind != schema.SubjectDiff, cited.outside, len(l.endingIn(cited.path)) > 0, strings.ContainsAny(cited.path, "*,"):
		// Out of sight, one of several files, or a pattern or list of them: not known to be false.
		return hit{}, schema.FileMissing
	}
	return hit{}, schema.FileInvented
}

func (c claim) withoutQuote(d *document) (hit, schema.Grounding) {
	if c.line == 0 {
		return hit{document: d}, schema.Located
	}
	m, ok := c.byNumber(d)
	if !ok {
		return hit{document: d}, schema.QuoteMissing
	}
	return hit{match: m, document: d}, schema.Located
}

// withoutFile looks through the whole subject. A quotation that fits two files equally well stays unlocated.
func (l *locator) withoutFile(c claim) (hit, schema.Grounding) {
	if len(c.readings) == 0 {
		switch {
		case c.line > 0 && l.kind == schema.SubjectText:
			return c.withoutQuote(l.words)
		case c.line > 0 && len(l.reviewed) == 1:
			return c.withoutQuote(l.reviewed[0])
		}
		return hit{}, schema.Unlocated
	}
	inWords, wordsHaveIt := c.best(l.words, l.words.shown())
	if wordsHaveIt && l.kind == schema.SubjectText && !inWords.ragged {
		return inWords, schema.Located
	}
	var best hit
	var found, tied bool
	for _, d := range l.reviewed {
		switch h, ok := c.best(d, d.shown()); {
		case !ok:
		case !found || c.better(h, best):
			best, found, tied = h, true, false
		case !c.better(best, h):
			tied = true
		}
	}
	switch {
	case tied:
		return hit{}, schema.Unlocated
	case found:
		return best, schema.Located
	case wordsHaveIt:
		return inWords, schema.Located
	}
	return hit{}, schema.QuoteMissing
}

// fingerprint outlives rewording and moved lines.
func fingerprint(f schema.Finding, quotation string) string {
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	sum := sha256.Sum256([]byte(f.File + "\x00" + plain(f.Category) + "\x00" + cmp.Or(quotation, plain(f.Title))))
	return fmt.Sprintf("%x", sum[:8])
}
