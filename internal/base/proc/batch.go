package proc

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// batchOperators are the characters that cmd.exe acts on outside quotes.
const batchOperators = "&|<>^"

// checkBatch refuses arguments that cmd.exe, which Windows puts before a batch file, would take for commands.
func checkBatch(program string, args []string) error {
	if ext := strings.ToLower(filepath.Ext(program)); ext != ".cmd" && ext != ".bat" {
		return nil
	}
	// A variable can expand to a quote, and then nothing is known to be quoted.
	expands := regexp.MustCompile(`%\w+[:%]`).MatchString(strings.Join(args, " "))
	quoted := false
	for _, arg := range args {
		written := arg
		if strings.ContainsAny(arg, " \t") {
			written = `"` + arg + `"`
		}
		for _, char := range written {
			quoted = quoted != (char == '"') // cmd.exe knows no escape for a quote
			if (!quoted || expands) && strings.ContainsRune(batchOperators, char) {
				return fmt.Errorf("%s is a batch file, so cmd.exe would act on the %c in %.100q; name the program that it starts instead", filepath.Base(program), char, arg)
			}
		}
	}
	return nil
}
