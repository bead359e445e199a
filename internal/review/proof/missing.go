package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
)

const identifier = `([\pL_$][\pL\pN_$]*)`

var (
	// missingName finds a complaint that a name, or a parameter of it, does not exist. Python and JavaScript say so only
	// once a test runs. None lacks every name, so that complaint is of a wrong value, and captures nothing.
	missingName = lazy.Regexp(`'NoneType' object has no attribute|` +
		`(?:has no attribute|does not have the attribute|cannot import name|No module named|unexpected keyword argument|` +
		`does not provide an export named) '` + identifier + `|Cannot find module '(?:[^']*/)?` + identifier + `|` +
		identifier + `(?:\.__init__)?['()]*(?:\.\.\.\))? (?:is not (?:defined|a function|a constructor)|(?:takes|missing) [\w -]+ argument)`)
	// readOfUndefined may be of a name that does not exist, or of a wrong value.
	readOfUndefined = lazy.Regexp(`(?:Cannot destructure property|properties of undefined \(reading) '` + identifier)
	declaration     = lazy.Regexp(`\b(?:def|class|function) +` + identifier + `(?:\([^)]*\))?`)
	// assignment leaves out a keyword argument, and the colon that ends a line.
	assignment = lazy.Regexp(identifier + `(?: +=[^=]| *: *\S)`)
	// comment captures a string that is no docstring, so that its closing quotes open none.
	comment = lazy.Regexp(`(?m)(?:^|\s)# .*|(?:^|;)\s*//.*|^\s*/\*(?s:.*?)\*/|^\s*"""(?s:.*?)"""|("""(?s:.*?)""")`)
	anyName = lazy.Regexp(identifier)
)

// measure gives, for each name that the patterns capture outside comments, how many bytes its matches have in all.
func (f files) measure(patterns ...*regexp.Regexp) map[string]int {
	found := map[string]int{}
	for _, content := range f {
		code := comment().ReplaceAllString(content, "$1")
		for _, pattern := range patterns {
			for _, match := range pattern.FindAllStringSubmatch(code, -1) {
				found[match[1]] += len(match[0])
			}
		}
	}
	return found
}

// adds returns a test for whether a fix brings in a name, defines it once more, or lengthens its signature.
func adds(unfixed, fixed files) func(name string) bool {
	had, has := unfixed.measure(anyName()), fixed.measure(anyName())
	defined, defines := unfixed.measure(declaration(), assignment()), fixed.measure(declaration(), assignment())
	took, takes := unfixed.signatures().measure(anyName()), fixed.signatures().measure(anyName())
	return func(name string) bool {
		return had[name] == 0 && has[name] > 0 || defines[name] > defined[name] || takes[name] > took[name]
	}
}

// signatures keeps only the declarations, with their parameters.
func (f files) signatures() files {
	kept := files{}
	for name, content := range f {
		kept[name] = strings.Join(declaration().FindAllString(comment().ReplaceAllString(content, "$1"), -1), "\n")
	}
	return kept
}

// missing returns the names that the tests use and that the run says do not exist, of those that count.
func (r *run) missing(tests files, counts func(name string) bool, more ...*regexp.Regexp) (names []string) {
	used := tests.measure(anyName())
	for _, complaint := range append(more, missingName()) {
		for _, match := range complaint.FindAllStringSubmatch(r.Output, -1) {
			if name := cmp.Or(match[1:]...); used[name] > 0 && counts(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// complaints counts how often the run says that a name does not exist.
func (r *run) complaints(name string) int {
	return len(slices.DeleteFunc(missingName().FindAllStringSubmatch(r.Output, -1), func(match []string) bool { return cmp.Or(match[1:]...) != name }))
}

func everyName(string) bool { return true }
