package report

import (
	"strings"

	"example.com/prr/internal/base/markdown"
)

// takeLabel removes the last line of a recipe's own report and returns it, if it is one for scripts, such as "VERDICT: APPROVED".
// The caller hides every label in the rest and prints this line apart, so that no model's text can be taken for it.
func takeLabel(body []section) safe {
	if len(body) == 0 {
		return ""
	}
	closing := &body[len(body)-1]
	at := strings.LastIndexByte(string(closing.Text), '\n') + 1
	line := closing.Text[at:]
	if len(closing.Items) > 0 || !markdown.HasLabel(string(line)) {
		return ""
	}
	closing.Text = safe(strings.TrimRight(string(closing.Text[:at]), "\n"))
	return line
}

// ownLabel is takeLabel for a packet's body, if the recipe wrote it.
func (p packet) ownLabel() safe {
	if !p.ownBody {
		return ""
	}
	return takeLabel(p.Body)
}

func hideLabels(text safe) safe { return safe(markdown.HideLabels(string(text))) }
