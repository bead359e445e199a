package proc

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// batchOperators are the characters that cmd.exe acts on outside quotes.
const batchOperators = "&|<>^"

func isBatch(program string) bool {
	ext := strings.ToLower(filepath.Ext(program))
	return ext == ".cmd" || ext == ".bat"
}

// checkBatch refuses arguments that cmd.exe, which Windows puts before a batch file, would take for commands.
func checkBatch(program string, args []string) error {
	if !isBatch(program) {
		return nil
	}
	refuse := func(what, arg string) error {
		return fmt.Errorf("%s is a batch file, so cmd.exe would act on the %q in %.100q; name the program that it starts instead", filepath.Base(program), what, arg)
	}
	// Quotes protect neither a variable nor a line break.
	unquotable, quoted := regexp.MustCompile(`%[A-Za-z_][\w()]*[:%]|[\r\n]`), false
	for _, arg := range append([]string{program}, args...) {
		if found := unquotable.FindString(arg); found != "" {
			return refuse(found, arg)
		}
		written := arg
		if strings.ContainsAny(arg, " \t") {
			written = `"` + arg + `"`
		}
		for _, char := range written {
			quoted = quoted != (char == '"') // cmd.exe knows no escape for a quote
			if !quoted && strings.ContainsRune(batchOperators, char) {
				return refuse(string(char), arg)
			}
		}
	}
	return nil
}
