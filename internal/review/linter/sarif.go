package linter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// These types hold as much of SARIF 2.1 as a finding needs.
type (
	sarifLog struct{ Runs []sarifRun }
	sarifRun struct {
		Tool struct {
			Driver     sarifComponent
			Extensions []sarifComponent
		}
		Invocations        []sarifInvocation
		OriginalURIBaseIDs map[string]sarifArtifact
		Artifacts          []struct{ Location sarifArtifact }
		// Results is nil if the tool did not get as far as looking.
		Results []sarifResult
	}
	sarifComponent struct {
		Rules                []sarifRule
		GlobalMessageStrings map[string]sarifMessage
	}
	sarifInvocation struct {
		ExecutionSuccessful                                        *bool
		ToolExecutionNotifications, ToolConfigurationNotifications []sarifResult
		RuleConfigurationOverrides                                 []struct {
			Descriptor    sarifReference
			Configuration struct{ Level string }
		}
	}
	sarifReference struct {
		ID            string
		Index         *int
		ToolComponent struct{ Index *int }
	}
	sarifRule struct {
		ID, HelpURI          string
		DefaultConfiguration struct{ Level string }
		MessageStrings       map[string]sarifMessage
		Properties           struct {
			SecuritySeverity json.RawMessage `json:"security-severity"`
		}
	}
	sarifResult struct {
		RuleID, Kind, Level, BaselineState string
		RuleIndex                          *int
		Rule                               sarifReference
		Message                            sarifMessage
		Suppressions                       []struct{ Status string }
		Locations                          []sarifLocation
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation sarifArtifact
			Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
		}
	}
	sarifMessage struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	sarifArtifact struct {
		URI, URIBaseID string
		Index          *int
	}
)

func (r *reader) sarif(log sarifLog) error {
	if len(log.Runs) == 0 {
		return errors.New(`its JSON has no "runs"`)
	}
	for _, run := range log.Runs {
		if err := run.failure(); err != nil {
			return err
		}
		for _, result := range run.Results {
			if !result.stands() {
				continue
			}
			// Any of its locations that name a file may be the one in the change.
			result.Locations = slices.DeleteFunc(result.Locations, func(at sarifLocation) bool { return run.names(at.PhysicalLocation.ArtifactLocation) == nil })
			for range max(len(result.Locations), 1) {
				if err := r.add(run.diagnostic(result)); err != nil {
					return err
				}
				result.Locations = result.Locations[min(len(result.Locations), 1):]
			}
		}
	}
	return nil
}

// Warnings returns what the linter says went wrong without stopping it, such as a file that it could not parse in time.
func (f Format) Warnings(stdout string) (warnings []string) {
	if f != SARIF {
		return nil
	}
	_ = eachDocument(stdout, func(log sarifLog) error { // Read reports a broken log
		for _, run := range log.Runs {
			for _, call := range run.Invocations {
				for _, note := range call.notifications() {
					var names []string
					for _, at := range note.Locations {
						names = append(names, run.names(at.PhysicalLocation.ArtifactLocation)...)
					}
					if cmp.Or(note.Level, "warning") == "warning" {
						warnings = append(warnings, strings.Join(append(names, run.diagnostic(note).message), ": "))
					}
				}
			}
		}
		return nil
	}, "runs")
	return warnings
}

func (call sarifInvocation) notifications() []sarifResult {
	return slices.Concat(call.ToolExecutionNotifications, call.ToolConfigurationNotifications)
}

// failure returns the tool's own word that it did not finish.
func (run sarifRun) failure() error {
	for _, call := range run.Invocations {
		notes := call.notifications()
		i := slices.IndexFunc(notes, func(note sarifResult) bool { return note.Level == "error" })
		if i < 0 && (call.ExecutionSuccessful == nil || *call.ExecutionSuccessful) {
			continue
		}
		reason := "it says that it did not finish"
		if i >= 0 {
			d := run.diagnostic(notes[i])
			if reason += ": " + plaintext.Line(d.message, maxTitle); len(d.names) > 0 {
				reason += fmt.Sprintf(" (%s:%d)", plaintext.Line(d.names[0], maxTitle), d.line)
			}
		}
		return errors.New(reason)
	}
	if run.Results == nil {
		return errors.New(`a run has no list of "results", which means that it did not finish`)
	}
	return nil
}

// stands is false for a check that passed, and for a result that is gone or was suppressed in the source.
func (result sarifResult) stands() bool {
	disputed := slices.ContainsFunc(result.Suppressions, func(s struct{ Status string }) bool { return s.Status != "" && s.Status != "accepted" })
	return result.Kind != "pass" && result.Kind != "notApplicable" && result.BaselineState != "absent" && (len(result.Suppressions) == 0 || disputed)
}

func (run sarifRun) diagnostic(result sarifResult) diagnostic {
	rule := run.rule(sarifReference{cmp.Or(result.RuleID, result.Rule.ID), cmp.Or(result.RuleIndex, result.Rule.Index), result.Rule.ToolComponent})
	message := cmp.Or(result.Message.Text, rule.MessageStrings[result.Message.ID].Text,
		run.component(result.Rule).GlobalMessageStrings[result.Message.ID].Text, result.Message.Markdown)
	var arguments []string
	for i, argument := range result.Message.Arguments {
		arguments = append(arguments, "{"+strconv.Itoa(i)+"}", argument, "{{", "{", "}}", "}")
	}
	d := diagnostic{
		message: strings.NewReplacer(arguments...).Replace(message), rule: cmp.Or(result.RuleID, result.Rule.ID, rule.ID), link: rule.HelpURI,
		severity: cmp.Or(rule.securitySeverity(), severityOf(cmp.Or(result.Level, run.level(result.Kind, rule)))),
	}
	if len(result.Locations) > 0 {
		place := result.Locations[0].PhysicalLocation
		d.names, d.line, d.endLine = run.names(place.ArtifactLocation), place.Region.StartLine, lastLine(place.Region.EndLine, place.Region.EndColumn)
		if place.Region.StartColumn == 1 { // a tool that knows no columns may give 1 for both, and mean whole lines
			d.endLine = place.Region.EndLine
		}
	}
	return d
}

// level is that of a result that gives none.
func (run sarifRun) level(kind string, rule sarifRule) string {
	if kind != "" && kind != "fail" {
		return "none"
	}
	for _, call := range run.Invocations {
		for _, override := range call.RuleConfigurationOverrides {
			if override.Configuration.Level != "" && run.rule(override.Descriptor).ID == rule.ID {
				return override.Configuration.Level
			}
		}
	}
	return rule.DefaultConfiguration.Level
}

func (run sarifRun) component(ref sarifReference) sarifComponent {
	if i := ref.ToolComponent.Index; i != nil && *i >= 0 && *i < len(run.Tool.Extensions) {
		return run.Tool.Extensions[*i]
	}
	return run.Tool.Driver
}

// rule finds a rule by its id, else by its index, else by the id that its own is a part of, as in "CA5350/md5".
// Rules may share an id, so the one that the reference points at is tried first.
func (run sarifRun) rule(ref sarifReference) sarifRule {
	rules := run.component(ref).Rules
	var indexed []sarifRule
	if i := ref.Index; i != nil && *i >= 0 && *i < len(rules) {
		indexed = rules[*i : *i+1]
	}
	for _, component := range append([]sarifComponent{{Rules: indexed}, {Rules: rules}, run.Tool.Driver}, run.Tool.Extensions...) {
		if i := slices.IndexFunc(component.Rules, func(rule sarifRule) bool { return rule.ID == ref.ID }); i >= 0 {
			return component.Rules[i]
		}
	}
	if indexed != nil {
		return indexed[0]
	}
	if i := slices.IndexFunc(rules, func(rule sarifRule) bool { return strings.HasPrefix(ref.ID, rule.ID+"/") }); i >= 0 {
		return rules[i]
	}
	return sarifRule{ID: ref.ID}
}

// securitySeverity reads the score from 0 to 10 that security scanners give a rule, in the bands of CVSS.
func (rule sarifRule) securitySeverity() schema.Severity {
	switch score, _ := strconv.ParseFloat(strings.Trim(string(rule.Properties.SecuritySeverity), `"`), 64); { // 0 if there is none
	case score >= 9:
		return schema.Critical
	case score >= 7:
		return schema.High
	case score >= 4:
		return schema.Medium
	case score > 0:
		return schema.Low
	}
	return ""
}

// names returns a location's path as a URI means it, and as it is written, since some tools escape nothing.
func (run sarifRun) names(at sarifArtifact) []string {
	if i := at.Index; at.URI == "" && i != nil && *i >= 0 && *i < len(run.Artifacts) {
		at = run.Artifacts[*i].Location
	}
	uri := at.URI
	if uri == "" {
		return nil
	}
	// A base may have a base. Counting them ends a cycle.
	for range run.OriginalURIBaseIDs {
		if at = run.OriginalURIBaseIDs[at.URIBaseID]; at.URI == "" || strings.HasPrefix(uri, "file:") || strings.HasPrefix(uri, "/") {
			break
		}
		uri = strings.TrimSuffix(at.URI, "/") + "/" + uri
	}
	return namesOfURI(uri)
}

func namesOfURI(uri string) (names []string) {
	paths := []string{uri}
	if rest, isFile := strings.CutPrefix(uri, "file:"); isFile {
		uri = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
		if len(uri) > len("/C:") && uri[0] == '/' && uri[2] == ':' {
			uri = uri[1:]
		}
		if paths = []string{uri}; strings.HasPrefix(rest, "//") && !isAbsolute(uri) {
			paths = append(paths, rest) // it starts with a host, as on a Windows share
		}
	}
	for _, written := range paths {
		if unescaped, err := url.PathUnescape(written); err == nil && unescaped != written {
			names = append(names, unescaped)
		}
		names = append(names, written)
	}
	return names
}
