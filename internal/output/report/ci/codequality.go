package ci

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// CodeQuality writes a result as GitLab's Code Quality report. The format has no field for the state of
// a run, so that comes first, as issues at the top of the repository.
func CodeQuality(w io.Writer, r *schema.Result) error {
	list := []qualityIssue{}
	add := func(text, check, identity, severity string, at place) {
		issue := qualityIssue{Description: markdown.Inline(text), CheckName: toolName + "/" + check, Severity: severity}
		// GitLab shows only one of the issues that share a fingerprint, whichever job reported them.
		issue.Fingerprint = fmt.Sprintf("%.16x", sha256.Sum256([]byte(r.Recipe+"\n"+identity)))
		issue.Location.Path, issue.Location.Lines.Begin = cmp.Or(at.file, "."), max(at.first, 1)
		list = append(list, issue)
	}
	for i, n := range notices(r) {
		add(n.text, n.kind, fmt.Sprint(n.kind, i, n.text, r.Subject.Head), map[level]string{levelError: "blocker", levelWarning: "major", levelNote: "info"}[n.level], place{})
	}
	severities := map[schema.Severity]string{schema.Critical: "blocker", schema.High: "critical", schema.Medium: "major", schema.Low: "minor"}
	for i, identity := range anchor.Identities(r.Findings) {
		f := r.Findings[i]
		parts := paragraphs(r, f)
		add(strings.TrimSuffix(parts[0], ".")+". "+strings.Join(parts[1:], " "), category(f), identity, cmp.Or(severities[f.Severity], "info"), placeOf(f))
	}
	return writeJSON(w, list)
}
