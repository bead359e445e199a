package trust

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/repo/subject"
)

// anyText stands in a pattern for what is filled in later. Unlike a single star, it may hold slashes.
const anyText = "**"

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// templated runs from the first action to the last, so that it holds every branch of an if.
	templated    = regexp.MustCompile(`(?s)\{\{.*\}\}`)
	inputAction  = regexp.MustCompile(`(?s)\{(\{|list: ).*\binputs\b.*\}`)
	tilde        = regexp.MustCompile(`(^|[\s=:;&|(])~/`)
	variable     = regexp.MustCompile(`\$(\w+)|\$\{(\w+)(?::?[-=]([^{}]*))?\}|%(\w+)%`)
	substitution = regexp.MustCompile("\\$\\(([^)]*)\\)|`([^`]*)`")
	// unknown is the rest of what a shell fills in.
	unknown  = regexp.MustCompile(substitution.String() + `|\$\{[^}]*\}|\?+[\w.]|\[[^]\s]+\]|\{[^}\s]*,[^}\s]*\}`)
	pathLike = regexp.MustCompile(`[\pL\pN_./\\*+-]+`)
	// shellWord ends where a shell's word does, and shellItem also where an item of an option's value does.
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\\.|[^\s'";|&<>()])+`)
	shellItem   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\\.|[^\s'"=,:;|&<>()])+`)
	unquote     = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	shortOption = regexp.MustCompile(`^-\w`)

	interpreter = regexp.MustCompile(`(^|[/=])(sh|bash|dash|zsh|python[\d.]*|node|nodejs|tsx|bun|deno|ruby|perl|php|go)(\.exe)?$`)
	scriptFile  = regexp.MustCompile(`(?i)\.(sh|bash|zsh|py|[cm]?[jt]sx?|rb|pl|php|go|lua|r|ps1|cmd|bat)$`)
	codeOption  = regexp.MustCompile(`^-\w*c$`)
	// After lastOption comes what is run, and after loadOption something that is run first.
	lastOption = regexp.MustCompile(`^-\w*[me]$`)
	loadOption = regexp.MustCompile(`^(-r|--require|--import|--preload|--.*loader)$`)
)

// filledIn returns a word as a shell that starts at the top would see it, with anyText for whatever cannot be known before it runs.
func filledIn(word string) string {
	word = tilde.ReplaceAllString(templateAction.ReplaceAllString(word, anyText), "$1$$HOME/")
	word = variable.ReplaceAllStringFunc(word, func(text string) string {
		match := variable.FindStringSubmatch(text)
		name := match[1] + match[2] + match[4]
		switch {
		case name == "PWD" || name == "CD":
			return "."
		case strings.HasPrefix(name, "PRR_"): // prr sets these anew for each call
			return anyText
		}
		return cmp.Or(os.Getenv(name), match[3], anyText)
	})
	filled := unknown.ReplaceAllString(word, anyText)
	for _, match := range substitution.FindAllStringSubmatch(word, -1) { // each is a command too
		filled += "; " + unknown.ReplaceAllString(match[1]+match[2], anyText)
	}
	return filled
}

// isAnything reports whether a pattern is all stars, so that it says nothing of which file is meant.
func isAnything(pattern string) bool {
	return strings.Contains(pattern, "*") && !strings.ContainsFunc(pattern, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
}

// pieces returns an argument, and each part of it that could be a path, both as written and as filled in.
func pieces(word string) []string {
	var all []string
	for _, text := range []string{templateAction.ReplaceAllString(word, anyText), filledIn(word)} {
		_, value, _ := strings.Cut(text, "=")
		all = append(append(all, text, value), pathLike.FindAllString(text, -1)...)
		for _, piece := range shellItem.FindAllString(text, -1) {
			all = append(all, unquote.Replace(piece))
		}
	}
	for _, piece := range all {
		all = append(all, shortOption.ReplaceAllString(piece, ""))
		if below, found := strings.CutPrefix(piece, anyText+"/"); found && !strings.Contains(word, piece) && !strings.Contains(below, "*") {
			all = append(all, "./"+below) // what is filled in may be the working folder
		}
		if strings.Contains(word, ":"+piece+"}") { // as in ${NAME:-path}
			all = append(all, strings.TrimLeft(piece, "-+"))
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(piece string) bool { return piece == "" })
}

// A reading is what a command line says of its own words. Each of these is a path, however plain it looks.
type reading struct {
	// scripts are given to well-known interpreters to run, and folders to cd.
	scripts, folders []string
}

func read(argv []string) (r reading) {
	expected, before := false, ""
	for _, word := range shellWord.FindAllString(filledIn(strings.Join(argv, " ")), -1) {
		switch word = unquote.Replace(word); {
		case before == "cd" || before == "pushd":
			r.folders = append(r.folders, word)
		case interpreter.MatchString(word):
			expected = true
		case codeOption.MatchString(word):
			expected = false
		case expected && word != "run" && !strings.HasPrefix(word, "-"):
			r.scripts = append(r.scripts, word)
			// It may have been an option's value, with the script still to come.
			mayBeValue := strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !lastOption.MatchString(before)
			expected = loadOption.MatchString(before) || mayBeValue && !scriptFile.MatchString(word)
		}
		before = word
	}
	return r
}

func (r reading) isPath(word string) bool {
	return filepath.Base(word) != word || subject.LooksLikePath(word) || slices.Contains(r.scripts, word) || slices.Contains(r.folders, word)
}

// IsPath reports whether a word of a command is surely meant as a path, so that a full path can take its place.
func IsPath(argv []string, word string) bool { return read(argv).isPath(word) }
