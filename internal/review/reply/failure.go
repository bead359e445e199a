package reply

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
)

// errorMessage returns the error that a service put where the answer should be, if any.
func errorMessage(members map[string]json.RawMessage) string {
	for key, raw := range members {
		if strings.EqualFold(key, "error") && !meansNothing(decodeAny(raw)) {
			return plaintext.Line(string(raw), maxShown)
		}
	}
	return ""
}

// signOfError is errorMessage for an object beside an empty answer, where weaker signs count too.
func signOfError(o object) string {
	for _, key := range slices.Sorted(maps.Keys(o.members)) {
		name, value := strings.ToLower(key), decodeAny(o.members[key])
		failed := slices.Contains([]string{"error", "failed", "failure"}, word(fmt.Sprint(value)).plain())
		if strings.Contains(name, "error") && !meansNothing(value) || failed && (name == "type" || name == "status") {
			return plaintext.Line(key+": "+string(o.members[key]), maxShown)
		}
	}
	return ""
}

// meansNothing reports whether a value is empty, zero or false, or is an object of such values.
func meansNothing(value any) bool {
	if members, isObject := value.(map[string]any); isObject {
		return !slices.ContainsFunc(slices.Collect(maps.Values(members)), func(member any) bool { return !meansNothing(member) })
	}
	return slices.Contains([]string{"", "<nil>", "[]", "0", "false", "none"}, strings.ToLower(fmt.Sprint(value)))
}
