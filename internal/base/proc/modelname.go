package proc

import (
	"fmt"

	"example.com/prr/internal/base/lazy"
)

var modelNamePattern = lazy.Regexp(`^[\pL\pN/~@][\pL\pN._:/@+=~\[\]-]{0,199}$`)

// CheckModelName refuses a model's name that a child process could take for an option or for shell syntax.
// The empty name, which leaves the choice to the provider, is fine.
func CheckModelName(name string) error {
	if name == "" || modelNamePattern().MatchString(name) {
		return nil
	}
	return fmt.Errorf("%q is not a model's name: start with a letter or digit, and use only those and . _ : / @ + = ~ [ ] -", name)
}
