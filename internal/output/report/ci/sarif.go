package ci

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"

	"example.com/prr/internal/output/report"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	// maxResults is as many as GitHub code scanning keeps of one run.
	maxResults = 5000
)

// SARIF writes the findings that stand as a SARIF 2.1.0 log, with one rule for each category.
func SARIF(w io.Writer, r *schema.Result, toolVersion string) error {
	run := sarifRun{
		Invocations: []sarifInvocation{invocation(r)},
		Results:     []sarifResult{},
		Properties:  sarifState{r.ID, string(r.Outcome), r.Degraded, r.Scripted},
	}
	// What comes before the last slash is GitHub's category: each recipe keeps its own alerts.
	run.Automation.ID = toolName + "/" + r.Recipe + "/"
	rules, indexes := []sarifRule{}, map[string]int{}
	identities := anchor.Identities(r.Findings)
	for i, f := range r.Findings[:min(len(r.Findings), maxResults)] {
		name := category(f)
		if _, ok := indexes[name]; !ok {
			indexes[name], rules = len(rules), append(rules, rule(name, f.Tool != ""))
		}
		run.Results = append(run.Results, sarifResult{
			RuleID:    rules[indexes[name]].ID,
			RuleIndex: indexes[name],
			Level:     levelOf(f.Severity),
			Message:   sarifMessage(append(paragraphs(r, f), report.Evidence(f)...)...),
			Locations: []sarifLocation{location(f)},
			// GitHub reads no other key.
			Fingerprints: map[string]string{"primaryLocationLineHash": identities[i]},
			Properties:   properties(f),
		})
	}
	run.Tool.Driver = sarifDriver{toolName, toolVersion, rules}
	return writeJSON(w, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func properties(f schema.Finding) map[string]string {
	all := map[string]string{"severity": string(f.Severity), "status": string(f.Status), "confidence": f.Confidence}
	if f.Proof == schema.Reproduced || f.Proof == schema.Unreproduced {
		all["proof"] = string(f.Proof)
	}
	return all
}

func invocation(r *schema.Result) sarifInvocation {
	list := notices(r)
	if len(r.Findings) > maxResults {
		list = append(list, notice{level: levelWarning, text: fmt.Sprintf("Only the worst %d of %d findings are listed.", maxResults, len(r.Findings))})
	}
	inv := sarifInvocation{Successful: r.Outcome.Finished()}
	for _, n := range list {
		// In SARIF an error here means that the tool failed, which a failed gate is not.
		if inv.Successful && n.level == levelError {
			n.level = levelWarning
		}
		inv.Notifications = append(inv.Notifications, sarifNotification{n.level, sarifMessage(n.text)})
	}
	return inv
}

func rule(category string, linted bool) sarifRule {
	source, doubt := "A language model", "Models can be wrong, so check"
	if linted {
		source, doubt = "A linter", "Check"
	}
	r := sarifRule{
		ID:               toolName + "/" + category,
		ShortDescription: sarifText{"Review finding: " + category},
		FullDescription:  sarifText{source + " raised this " + category + " point in a review run by prr."},
		Help: sarifText{doubt + " the finding against the code. To accept it as it is, " +
			"run `prr ignore RUN N --reason TEXT` and commit .prr/ignore.yaml."},
	}
	r.Properties.Tags = []string{category}
	return r
}

// location is always a file and a line, as GitHub asks: failing better, the top of the file or of the repository.
func location(f schema.Finding) sarifLocation {
	var l sarifLocation
	at := placeOf(f)
	// A colon would make the first segment read as a scheme.
	l.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: cmp.Or(at.file, ".")}).EscapedPath(), ":", "%3A")
	// The old line 1 must not pass for the new one.
	if f.Side != "old" || f.Line != 1 {
		l.Physical.Region = sarifRegion{max(at.first, 1), max(at.last, 1)}
	}
	return l
}

// sarifMessage makes text inert as Markdown, which viewers take it for, and in SARIF's own syntax,
// where {0} is a placeholder and [label](target) a link even inside code.
func sarifMessage(paragraphs ...string) sarifText {
	return sarifText{strings.NewReplacer("{", "{{", "}", "}}", "](", "]\u200b(").Replace(inert(paragraphs...))}
}
