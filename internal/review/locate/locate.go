// Package locate checks the places that findings cite against the version that was reviewed.
package locate

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/repo/patch"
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

	words, description *document
	// everyFile lists the repository.
	everyFile func() ([]string, error)
	// reviewed are the files that the subject shows. inSubject has them under both names, and the skipped files too.
	reviewed                  []*document
	inSubject, outsideSubject map[string]*document
	byBase                    map[string][]string
	foldedBases               map[string]bool
	folders                   []string
}

func newLocator(s schema.Subject, files Files, root string) *locator {
	if files == nil {
		files = snapshot.Versions{}
	}
	l := &locator{
		kind: s.Kind, root: root, files: files, words: textDocument("", s.Text, false), everyFile: sync.OnceValues(files.List),
		description: textDocument("", s.Description, false),
		inSubject:   map[string]*document{}, outsideSubject: map[string]*document{}, byBase: map[string][]string{}, foldedBases: map[string]bool{},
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
		if strings.HasPrefix(f.Change, string(patch.Copied)) {
			l.know(f.OldPath, copiedFrom(f, files))
		} else {
			l.know(f.OldPath, l.inSubject[f.Path])
		}
	}
	return l
}

func (l *locator) know(name string, d *document) {
	if name == "" || l.inSubject[name] != nil {
		return
	}
	l.inSubject[name], l.foldedBases[foldedBase(name)] = d, true
	l.byBase[path.Base(name)] = append(l.byBase[path.Base(name)], name)
	if folder := path.Dir(name); len(l.folders) < maxFoldersTried && folder != "." && !slices.Contains(l.folders, folder) {
		l.folders = append(l.folders, folder)
	}
}

func (l *locator) locate(f *schema.Finding) {
	raw, cited, claimed := f.File, cite(f.File, l.root), *f
	c := claim{line: min(max(f.Line, 0), maxLine), endLine: min(max(f.EndLine, 0), maxLine), old: f.Side == "old"}
	var quoted int
	if !namesNothing(strings.Trim(f.Quote, " \n`()[]<>.…—–")) {
		c.readings, quoted = readings(f.Quote)
	}
	if c.line == 0 {
		c.line, c.endLine = cmp.Or(cited.line, quoted), cited.endLine
	}
	f.File, f.Line, f.EndLine, f.Side, f.InDiff, f.Code = cited.path, 0, 0, "new", false, nil
	var h hit
	if namesNothing(cited.path) && l.inSubject[raw] == nil {
		f.File = ""
		h, f.Grounding = l.withoutFile(c)
	} else {
		h, f.Grounding = l.withFile(&c, raw, cited)
	}
	if f.Grounding == schema.QuoteMissing && saysThereIsNoQuotation(f.Quote) {
		if c.readings = nil; h.document == nil {
			h, f.Grounding = l.withoutFile(c)
		} else {
			h, f.Grounding = c.withoutQuote(h.document)
		}
	}
	if h.document != nil {
		f.File = h.document.path
	}
	if h.page != nil {
		whole, quoted := c.extend(h.match), -1
		if h.reading.needle != "" {
			quoted = h.first - whole.first
		}
		place(f, h.document, whole.afterLaterPatches(), quoted)
	}
	if !fitsReplacement(claimed, *f, h.reading) {
		f.Replacement = ""
	}
	f.Fingerprint = fingerprint(*f, c.identifying(h, f.Quote))
}

// withFile places a finding by its path, by a path among the words of its file, or else by its
// quotation. It calls the file invented only if none of them ties the finding to the repository.
func (l *locator) withFile(c *claim, raw string, cited citation) (hit, schema.Grounding) {
	if h, grounding, ok := l.byPath(*c, raw, cited); ok {
		return h, grounding
	}
	names := within(raw, l.root)
	if h, grounding, ok := l.byNames(c, names); ok {
		return h, grounding
	}
	// A plan may quote itself about a file that it has yet to create.
	if inWords, ok := c.search(l.words); ok && !inWords.ragged && l.kind == schema.SubjectText {
		return hit{}, schema.FileMissing
	}
	h, quoted, tied := c.bestOf(l.reviewed, c.inShown)
	if !quoted {
		h, quoted, tied = l.beyondShown(*c)
	}
	switch {
	case quoted && !tied && !h.ragged:
		return h, schema.Located
	case quoted, l.kind != schema.SubjectDiff, cited.outside, strings.ContainsAny(cited.path, "*,{"),
		!l.isInvented(*c, names):
		// Out of sight, a pattern or a list: not known to be false.
		return hit{}, schema.FileMissing
	}
	return hit{}, schema.FileInvented
}

// maxFilesSearched bounds how many files are read whole for a quotation that the subject does not show.
const maxFilesSearched = 50

func (l *locator) beyondShown(c claim) (best hit, found, tied bool) {
	return c.bestOf(l.reviewed[:min(len(l.reviewed), maxFilesSearched)], c.search)
}

// byNames places a finding in the first of several paths that has its place. Failing that, it takes the
// first file, or else the first folder. The claim gains the line that follows the chosen path.
func (l *locator) byNames(c *claim, names []citation) (best hit, grounding schema.Grounding, ok bool) {
	given := *c
	for _, name := range names {
		inner := given
		if inner.line == 0 {
			inner.line, inner.endLine = name.line, name.endLine
		}
		// Most plain words are no path, and looking for one in every folder takes time.
		if !looksLikePath(name.path) && !l.resembles(name.path) && l.real(name.path) == nil {
			continue
		}
		h, g, fits := l.byPath(inner, name.path, name)
		if !fits {
			continue
		}
		placed := g == schema.Located && !h.document.blank
		if placed || !ok || best.document.blank && !h.document.blank {
			*c, best, grounding, ok = inner, h, g, true
		}
		if placed {
			break
		}
	}
	return best, grounding, ok
}

// byPath places a finding in a file that a citation may mean. It fails if there is none, or two that are as likely.
func (l *locator) byPath(c claim, raw string, cited citation) (best hit, grounding schema.Grounding, ok bool) {
	var meant *document
	var tied bool
	for d, sure := range l.candidates(raw, cited) {
		switch h, found := c.search(d); {
		case !found || ok && c.better(best, h):
		case !ok || sure || c.better(h, best):
			best, ok, tied = h, true, false
		case d != best.document:
			tied = true
		}
		if sure && meant == nil {
			meant = d
		}
		// A path that is the subject's own, has the quotation, or comes with none, leaves nothing to choose by.
		if sure && (ok || len(c.readings) == 0 || d == l.inSubject[cited.path]) {
			break
		}
	}
	switch {
	case ok && !tied:
		return best, schema.Located, true
	case meant == nil:
		return hit{}, "", false
	case len(c.readings) > 0:
		return hit{document: meant}, schema.QuoteMissing, true
	}
	best, grounding = c.withoutQuote(meant)
	return best, grounding, true
}

func (c claim) inShown(d *document) (hit, bool) { return c.best(d, d.shown()) }

// bestOf finds the quotation's best place in several files. tied says that another file's is as good.
func (c claim) bestOf(documents []*document, look func(*document) (hit, bool)) (best hit, found, tied bool) {
	for _, d := range documents {
		switch h, ok := look(d); {
		case !ok:
		case !found || c.better(h, best):
			best, found, tied = h, true, false
		case !c.better(best, h):
			tied = true
		}
	}
	return best, found, tied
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
	best, found, tied := c.bestOf(l.reviewed, c.inShown)
	switch {
	case tied:
		return hit{}, schema.Unlocated
	case found:
		return best, schema.Located
	case wordsHaveIt:
		return inWords, schema.Located
	}
	best, found, tied = l.beyondShown(c)
	if found && !tied && !best.ragged {
		return best, schema.Located
	}
	if _, described := c.search(l.description); described || tied {
		return hit{}, schema.Unlocated
	}
	return hit{}, schema.QuoteMissing
}
