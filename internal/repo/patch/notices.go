package patch

import (
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
)

var (
	differs      = lazy.Regexp(`^(Binary files|Files|Symbolic links) (.+ and .+) differ$`)
	changesType  = lazy.Regexp(`^File (.+) is an? [a-z ]+ while file (.+) is an? [a-z ]+$`)
	folderOfName = lazy.Regexp(`\s([^\s:]+)[ \x{a0}]?: (\S+?)\.?$`)
)

// notice adds the file that a line of diff's names without showing it, and reports whether there was one.
func (p *parser) notice(line string) bool {
	if m := differs().FindStringSubmatch(line); m != nil {
		// Both sides hold the same name, so if that has an " and ", the middle one divides them.
		parts := strings.Split(m[2], " and ")
		f := p.plainFile(unshell(strings.Join(parts[:len(parts)/2], " and ")), unshell(strings.Join(parts[len(parts)/2:], " and ")))
		f.Binary, f.Omitted = m[1] == "Binary files", m[1] != "Binary files"
		p.files = append(p.files, f)
		return true
	}
	if m := changesType().FindStringSubmatch(line); m != nil {
		p.addOmitted(m[1], m[2])
		return true
	}
	place, isOnly := strings.CutPrefix(line, "Only in ")
	dir, name, isNamed := strings.Cut(place, ": ")
	// Among other prose, several words are more likely a sentence.
	if isOnly && isNamed && (p.ofFolders || p.prose.Len() == 0 || !strings.Contains(dir+name, " ") && len(p.tops) > 0) {
		p.addOneSided(dir, name)
		return true
	}
	return false
}

// unshell removes the quotes that newer versions of diff put around a name with a space.
func unshell(name string) string {
	if len(name) > 1 && name[0] == '\'' && strings.HasSuffix(name, "'") {
		return name[1 : len(name)-1]
	}
	return name
}

func (p *parser) addOmitted(before, after string) {
	f := p.plainFile(unshell(before), unshell(after))
	f.Omitted = true
	p.files = append(p.files, f)
}

func (p *parser) addOneSided(dir, name string) {
	p.withTop = append(p.withTop, len(p.files))
	p.files = append(p.files, File{Path: path.Join(unshell(dir), unshell(name)), Status: OneSided})
}

// translatedNotices finds diff's notices in other languages, by the compared folders that they name.
func (p *parser) translatedNotices() {
	prose := p.prose.String()
	if !p.ofFolders || p.commits > 0 || strings.Contains(prose, "\nSubject: ") || strings.HasPrefix(prose, "# HG ") {
		return // a commit message can say anything
	}
	for line := range strings.SplitSeq(prose, "\n") {
		if strings.HasSuffix(line, " are identical") {
			continue
		}
		names := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return p.belowTop(word) == "" })
		if len(names) == 2 && names[0] != names[1] && p.belowTop(names[0]) == p.belowTop(names[1]) {
			p.addOmitted(names[0], names[1])
		} else if m := folderOfName().FindStringSubmatch(line); m != nil && p.belowTop(m[1]+"/"+m[2]) != "" {
			p.addOneSided(m[1], m[2])
		}
	}
}
