package seating

import (
	"os"
	"slices"

	"example.com/prr/internal/base/proc"
	"example.com/prr/providers"
)

// Keys returns the providers' keys that are set in the environment, and their other secrets.
func Keys(specs []providers.Spec) []string {
	var keys []string
	for _, name := range keyNames(specs) {
		if key := os.Getenv(name); key != "" {
			keys = append(keys, key)
		}
	}
	for _, spec := range specs {
		keys = append(keys, spec.Secrets...)
	}
	return keys
}

// EnvWithoutKeys returns the environment, less the variables that hold the providers' keys.
func EnvWithoutKeys(specs []providers.Spec) []string {
	names := keyNames(specs)
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return proc.SetsAny(entry, names) })
}

func keyNames(specs []providers.Spec) []string {
	var names []string
	for _, spec := range specs {
		names = append(names, spec.KeyEnv...)
	}
	return names
}
