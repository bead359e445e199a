package prompt

import "strings"

const (
	repairStart = "Your last reply to this could not be used: "
	repairEnd   = "Answer again, in full and in the form asked for. If it was cut off, be briefer."
)

// CutEcho returns the text around the first copy of a prompt in a reply, as some programs print one.
// What Repair added to the prompt is cut with it.
func CutEcho(reply, prompt string) (before, after string, found bool) {
	if prompt = strings.Trim(prompt, "\n"); prompt == "" {
		return reply, "", false
	}
	if before, after, found = strings.Cut(reply, prompt); !found {
		before, after, found = strings.Cut(reply, strings.ReplaceAll(prompt, "\n", "\r\n"))
	}
	if _, rest, ends := strings.Cut(after, repairEnd); ends && strings.HasPrefix(strings.TrimSpace(after), repairStart) {
		after = rest
	}
	return before, after, found
}
