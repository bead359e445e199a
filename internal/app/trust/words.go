package trust

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/repo/subject"
)

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	inputAction    = regexp.MustCompile(`(?s)\{(\{|list: ).*\binputs\b.*\}`)
	homeValue      = regexp.MustCompile(`\$HOME\b|\$\{HOME\}`)
	// shellValue is what a shell fills in, which may be the working folder.
	shellValue = regexp.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$\w+`)
	pathLike   = regexp.MustCompile(`[\pL\pN_./\\*+-]+`)
	// shellWord ends where a shell's word does, or an item of an option's value.
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\\.|[^\s'"=,:;|&<>()])+`)
	unquote     = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	shortOption = regexp.MustCompile(`^-\w`)
	interpreter = regexp.MustCompile(`^(sh|bash|dash|zsh|python[\d.]*|node|tsx|bun|deno|ruby|perl|php|go)(\.exe)?$`)
	codeOption  = regexp.MustCompile(`^-\w*c$`)
)

// pieces returns an argument, and each part of it that could be a path.
func pieces(word string) []string {
	text := homeValue.ReplaceAllLiteralString(word, os.Getenv("HOME"))
	text += " " + shellValue.ReplaceAllString(text, ".")
	all := append(pathLike.FindAllString(text, -1), word)
	for _, piece := range shellWord.FindAllString(text, -1) {
		all = append(all, unquote.Replace(piece))
	}
	if _, value, isOption := strings.Cut(word, "="); isOption {
		all = append(all, value)
	}
	for _, piece := range all {
		all = append(all, shortOption.ReplaceAllString(piece, ""))
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(piece string) bool { return piece == "" })
}

// interpreted returns what a command gives to well-known interpreters to run. Each is a path, however plain it looks.
func interpreted(argv []string) []string {
	var scripts []string
	expected := false
	for _, word := range shellWord.FindAllString(strings.Join(argv, " "), -1) {
		switch word = unquote.Replace(word); {
		case interpreter.MatchString(filepath.Base(word)):
			expected = true
		case codeOption.MatchString(word):
			expected = false
		case expected && word != "run" && !strings.HasPrefix(word, "-"):
			scripts, expected = append(scripts, word), false
		}
	}
	return scripts
}

// IsPath reports whether a word of a command is surely meant as a path, so that a full path can take its place.
func IsPath(argv []string, word string) bool {
	return filepath.Base(word) != word || subject.LooksLikePath(word) || slices.Contains(interpreted(argv), word)
}

// NamedIn returns a path that a command's arguments name and that it would find if it started in dir, or "".
func NamedIn(dir string, argv []string) string {
	var names []string
	for n := 1; n < len(argv); n++ {
		names = append(names, slices.DeleteFunc(pieces(argv[n]), func(piece string) bool { return !IsPath(argv, piece) })...)
	}
	for _, script := range interpreted(argv) { // it may be a module, as in python -m tools.review
		if module, _, _ := strings.Cut(script, "."); module != "" {
			names = append(names, module, module+".py")
		}
	}
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && filepath.IsLocal(name) && filepath.Clean(name) != "." {
			return name
		}
	}
	return ""
}
