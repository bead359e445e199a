package locate

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	return len(files) <= maxRepositorySearched && !quotedIn(l.words) && !quotedIn(l.description) &&
		!slices.ContainsFunc(files, func(file string) bool { return quotedIn(l.real(file)) })
}

// mentions reports whether the subject has, as a word, a file's name less its extension, or its folder's.
// A change may describe or import, by either, a file that its author forgot to add.
func (l *locator) mentions(name string) bool {
	name = strings.ToLower(name)
	base := strings.TrimPrefix(path.Base(name), ".")
	stem, folder := strings.TrimSuffix(base, path.Ext(base)), strings.Trim(path.Base(path.Dir(name)), "./")
	for _, d := range append([]*document{l.words, l.description}, l.reviewed...) {
		for _, p := range d.shown() {
			for _, line := range p.lines {
				if text := strings.ToLower(line.text); hasWord(text, stem) || hasWord(text, folder) {
					return true
				}
			}
		}
	}
	return false
}

// hasWord reports whether word occurs with no letter or digit on either side.
func hasWord(text, word string) bool {
	joins := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; word != ""; at++ {
		offset := strings.Index(text[at:], word)
		if offset < 0 {
			break
		}
		at += offset
		if !joins(utf8.DecodeLastRuneInString(text[:at])) && !joins(utf8.DecodeRuneInString(text[at+len(word):])) {
			return true
		}
	}
	return false
}
