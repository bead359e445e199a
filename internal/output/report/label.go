package report

import (
	"strings"

	"example.com/prr/internal/base/markdown"
)

// keepOwnLabel applies hide to a printed report, so that no model's text gives a line that scripts match, such
// as "VERDICT: APPROVED". It spares the last line of a recipe's own report, which is there for scripts.
func (p packet) keepOwnLabel(printed string, hide func(string) string) string {
	if !p.ownBody || len(p.Body) == 0 {
		return hide(printed)
	}
	closing := p.Body[len(p.Body)-1]
	line := string(closing.Text)[strings.LastIndexByte(string(closing.Text), '\n')+1:]
	if len(closing.Items) > 0 || !markdown.HasLabel(line) {
		return hide(printed)
	}
	// A terminal may have wrapped the line.
	name, _, _ := strings.Cut(line, ":")
	at := strings.LastIndex(printed, "\n"+name+":")
	if at < 0 {
		return hide(printed)
	}
	end := at + len("\n"+name+":")
	return hide(printed[:at]) + printed[at:end] + hide(printed[end:])
}
