package seating

import (
	"fmt"
	"slices"

	"example.com/prr/schema"
)

// Warnings returns what the user should know of the seats that a request was given.
func Warnings(request Request, seats []Seat) []string {
	var warnings []string
	for _, seat := range seats {
		for _, warning := range fallbackWarnings(request, seat) {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return append(warnings, Shortfalls(request.Writers, seats)...)
}

// Shortfalls reports each role whose provider falls short of what the recipe asks for.
func Shortfalls(writers []string, seats []Seat) []string {
	var warnings []string
	warn := func(warning string) {
		if !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	for i, seat := range seats {
		for _, other := range seats[:i] {
			if meantApart(other.Part, seat.Part) && seat.Family == other.Family {
				warn(fmt.Sprintf("%s and %s are played by one model family (%s), so their agreement means less", other.Role, seat.Role, seat.Family))
				break
			}
		}
		levels := []schema.Access{seat.Access}
		if slices.Contains(writers, seat.Role) {
			levels = append(levels, schema.AccessWrite)
		}
		for _, access := range levels {
			if caveat := seat.Spec.Caveats[access]; caveat != "" {
				warn(fmt.Sprintf("%s with %s access: %s", seat.Provider, access, caveat))
			}
		}
	}
	return warnings
}
