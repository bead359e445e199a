package trust

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/subject"
)

var (
	// computed is what a template or a shell fills in. A template's part runs to its last action, so that it holds every branch of an if.
	// Of a shell's nested parts, it matches the innermost.
	computed    = lazy.Regexp(`(?s)\{\{.*\}\}|\$\{(?:[^}$]|\$[^\w{(}])*\$?\}|\$\((?:[^)$]|\$[^\w{()])*\$?\)|\$\w+|%\w+%|` + "`[^`]*`")
	action      = lazy.Regexp(`(?s)\{\{.*?\}\}`)
	homeFolder  = lazy.Regexp(`(^|\W)(?:~|\$HOME|\$\{HOME\})/`)
	inputAction = lazy.Regexp(`(?s)\{(\{|list: ).*\binputs\b.*\}`)
	// plainWord has only the usual characters of a path, and shellWord any that a shell would keep together.
	plainWord   = lazy.Regexp(`[\pL\pN_./\\*~+-]+`)
	shellWord   = lazy.Regexp(`(?:'[^']*'|"[^"]*"|\\.|[^\s'"=,:;|&<>()])+`)
	drivePath   = lazy.Regexp(`\b[A-Za-z]:[\\/][^\s'"=,:;|&<>()]*`)
	shortOption = lazy.Regexp(`^-\w`)
	// programSuffix is a version or an extension at the end of a program's name.
	programSuffix = lazy.Regexp(`(\d*\.\d.*|\d*(\.(exe|com|cmd|bat|ps1))?)$`)
	// wildcardOn is a starred word from its first wildcard on.
	wildcardOn = lazy.Regexp(`(?s)[*?[].*`)
	// policyWord may reach the policy's folder from one that is not known, as after a cd or a variable.
	policyWord = lazy.Regexp(`(^|^\.\S*|\*\S*)` + regexp.QuoteMeta(policy.Dir))
	// fullPath starts at a root or a drive, perhaps after a short option, and has nothing that ends a shell's command.
	fullPath = lazy.Regexp(`^(-\w|[A-Za-z]:)?[/\\][^;&|<\t\n]*$`)
	// filePattern is one that says enough of a file's name not to match most of the repository.
	filePattern = lazy.Regexp(`^[^*]*\pL.*(/|\.\w+$)|^\.\.?/.*\pL`)
	unquote     = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	// unquoteWindows keeps backslashes, which there part the folders.
	unquoteWindows = strings.NewReplacer(`'`, "", `"`, "")
)

// starred returns a text with a star for each part that is computed.
func starred(text string) string { return computed().ReplaceAllString(text, "*") }

// stages returns a text, and what it becomes as each level of its computed parts is starred.
func stages(text string) []string {
	if next := starred(text); next != text {
		return append(stages(next), text)
	}
	return []string{text}
}

// words returns an argument and each part of it that could be a path, both as written and starred.
// It knows no program and follows no logic, so every alternative of a template or a shell line is there.
func words(argument string) []string {
	var all []string
	if home, err := os.UserHomeDir(); err == nil {
		argument = homeFolder().ReplaceAllString(argument, "${1}"+strings.ReplaceAll(home, "$", "$$")+"/")
	}
	for _, text := range slices.Concat(stages(argument), stages(starred(action().ReplaceAllString(argument, "*")))) {
		_, value, _ := strings.Cut(text, "=")
		all = append(append(all, text, value), plainWord().FindAllString(text, -1)...)
		all = append(all, drivePath().FindAllString(text, -1)...)
		for _, word := range shellWord().FindAllString(text, -1) {
			all = append(all, unquote.Replace(word), unquoteWindows.Replace(word))
		}
	}
	// A path may follow other things, as in -Itools, ${X:-tools}, file://tools and $PWD/tools. Each pass sees what the last one found.
	for _, word := range all {
		all = append(all, shortOption().ReplaceAllString(word, ""), strings.TrimPrefix(word, "-"))
	}
	for _, word := range all {
		if strings.HasPrefix(word, "//") && strings.Contains(argument, "file:") && strings.Trim(word, "/*") != "" {
			all = append(all, "./"+strings.TrimPrefix(strings.TrimLeft(word, "/"), "*/"), "./"+strings.TrimLeft(word, "/"))
		}
	}
	for _, word := range all {
		if rest, found := strings.CutPrefix(filepath.ToSlash(word), "*/"); found && strings.Trim(rest, "/*") != "" {
			all = append(all, "./"+strings.TrimLeft(rest, "/"))
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(word string) bool {
		isScheme := strings.Contains(argument, word+"://") && strings.Count(argument, word) == strings.Count(argument, word+"://")
		return word == "" || isScheme
	})
}

// mentionsPolicy reports whether an argument has the name of the policy's folder, other than in a literal full path.
func mentionsPolicy(argument string) bool {
	if slices.ContainsFunc(words(argument), policyWord().MatchString) {
		return true
	}
	return !isFullPath(argument) && slices.ContainsFunc(shellWord().FindAllString(homeFolder().ReplaceAllString(argument, "${1}/"), -1), func(word string) bool {
		word = unquoteWindows.Replace(word)
		return strings.Contains(filepath.ToSlash(word), "/"+policy.Dir) && !isFullPath(word)
	})
}

// isFullPath tells a full path, which may have spaces, from a shell line that starts with a program's.
func isFullPath(text string) bool {
	first, _, hasSpace := strings.Cut(text, " ")
	info, err := os.Stat(first)
	return fullPath().MatchString(text) && (!hasSpace || err != nil || info.IsDir())
}

func isPlain(word string) bool { return !strings.Contains(filepath.ToSlash(word), "/") }

// IsPath reports whether an argument is surely meant as a path, so that a full path can take its place.
func IsPath(argument string) bool { return !isPlain(argument) || subject.LooksLikePath(argument) }

// programName leaves out a program's folder, its version, and the extension that Windows gives it.
func programName(word string) string {
	return programSuffix().ReplaceAllString(strings.ToLower(filepath.Base(word)), "")
}
