package proc

import (
	"slices"
	"strings"
)

// InCI reports whether a CI system started the process whose variables getenv reads.
func InCI(getenv func(string) string) bool {
	return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(getenv("CI")))
}
