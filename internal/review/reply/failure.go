package reply

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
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

// serviceError returns the error that is all of a prose reply, if any. A prompt may itself ask for a list of errors.
func serviceError(text, prompt string) string {
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(strings.Trim(text, "[]")), &members) != nil {
		return ""
	}
	if decodeAny(members["type"]) == "error" || decodeAny(members["status"]) == "error" ||
		!meansNothing(decodeAny(members["errors"])) && !strings.Contains(prompt, `"errors"`) {
		return plaintext.Line(text, maxShown)
	}
	return errorMessage(members)
}

var errorLine = lazy.Regexp(`(?im)^(?:(?:error|fatal):|\[(?:error|fatal)\]).*`)

// errorBeside returns a sign of an error outside the members of an answer that lists nothing.
func (f Form) errorBeside(answers, others []object, prose []string) string {
	for _, o := range slices.Concat(answers, slices.DeleteFunc(slices.Clone(others), func(o object) bool { return o.isQuoted })) {
		members := decodeMembers(o)
		maps.DeleteFunc(members, func(key string, _ any) bool { return key == "fields" || slices.Contains(f.keys(), key) })
		if sign := signOfError(members); sign != "" {
			return sign
		}
	}
	return errorLine().FindString(strings.Join(prose, "\n"))
}

// signOfError returns a member, at any depth, that speaks of a failure.
func signOfError(value any) string {
	members, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name, member := strings.ToLower(key), members[key]
		failed := slices.Contains([]string{"error", "fatal", "failed", "failure"}, word(fmt.Sprint(member)).plain())
		if strings.Contains(name, "error") && !meansNothing(member) || failed && slices.Contains([]string{"type", "status", "level"}, name) ||
			member == false && (name == "ok" || name == "success") || signOfError(member) != "" {
			return fmt.Sprint(key, ": ", member)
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
