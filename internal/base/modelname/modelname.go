// Package modelname checks the name of a model before it reaches a command line.
package modelname

import (
	"fmt"
	"regexp"
	"sync"
)

var pattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN/~@][\pL\pN._:/@+=~\[\]-]{0,199}$`)
})

// Check refuses a model's name that a child process could take for an option or for shell syntax.
// The empty name, which leaves the choice to the provider, is fine.
func Check(name string) error {
	if name == "" || pattern().MatchString(name) {
		return nil
	}
	return fmt.Errorf("%q is not a model's name: start with a letter or digit, and use only those and . _ : / @ + = ~ [ ] -", name)
}
