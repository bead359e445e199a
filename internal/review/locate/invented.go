package locate

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/filetext"
)

// maxRepositorySearched bounds how many files are read to prove that a quotation is nowhere.
const maxRepositorySearched = 200

// isInvented reports whether a place that was not found is known to be false: it is named as a file is,
// and neither the name nor the quotation is anywhere in the subject or the repository.
func (l *locator) isInvented(c claim, names []citation) bool {
	if !slices.ContainsFunc(names, func(name citation) bool { return filetext.HasKnownName(name.path) }) {
		return false
	}
	files, err := l.everyFile()
	if err != nil {
		return false
	}
	for _, name := range names {
		base := foldedBase(name.path)
		if l.resembles(name.path) || filetext.HasKnownName(name.path) && l.mentions(name.path) ||
			slices.ContainsFunc(files, func(file string) bool { return foldedBase(file) == base }) {
			return false
		}
	}
	if len(c.readings) == 0 {
		return true
	}
	quotedIn := func(d *document) bool {
		if d == nil {
			return false
		}
		_, found := c.search(d)
		return found
	}
	return len(files) <= maxRepositorySearched && !quotedIn(l.words) &&
		!slices.ContainsFunc(files, func(file string) bool { return quotedIn(l.real(file)) })
}

// mentions reports whether the subject has a file's name, less its extension, as a word. A change may
// import a file that its author forgot to add.
func (l *locator) mentions(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	parts := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(stem, r)
	}
	for _, d := range l.reviewed {
		for _, p := range d.shown() {
			for _, line := range p.lines {
				if strings.Contains(line.text, stem) && slices.Contains(strings.FieldsFunc(line.text, parts), stem) {
					return true
				}
			}
		}
	}
	return false
}
