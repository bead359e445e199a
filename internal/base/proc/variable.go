package proc

import (
	"runtime"
	"slices"
	"strings"
)

// SetsAny reports whether an entry of the environment, NAME=VALUE, sets one of the variables. Windows ignores their case.
func SetsAny(entry string, variables []string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(variables, func(other string) bool {
		return name == other || runtime.GOOS == "windows" && strings.EqualFold(name, other)
	})
}
