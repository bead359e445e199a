package linter

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"example.com/prr/schema"
)

// rdResult is reviewdog's DiagnosticResult.
type rdResult struct {
	Source      *struct{ Name string }
	Severity    rdSeverity
	Diagnostics rdList
	// Message is set in a lone diagnostic, which has a source too.
	Message string
}

// rdList is nil only if its key is absent.
type rdList []rdDiagnostic

// UnmarshalJSON takes null for an empty list, as protocol buffers do.
func (l *rdList) UnmarshalJSON(data []byte) error {
	var found []rdDiagnostic
	err := json.Unmarshal(data, &found)
	*l = append(rdList{}, found...)
	return err
}

type rdDiagnostic struct {
	Message  string
	Severity rdSeverity
	Code     struct{ Value, URL string }
	Location struct {
		Path  string
		Range struct{ Start, End struct{ Line, Column int } }
	}
}

// rdSeverity is written as a name or as its number.
type rdSeverity schema.Severity

// UnmarshalJSON takes a severity that it does not know for none.
func (s *rdSeverity) UnmarshalJSON(data []byte) error {
	word := strings.Trim(string(data), `"`)
	*s = rdSeverity(severityOf(cmp.Or(map[string]string{"1": "error", "2": "warning", "3": "info"}[word], word)))
	return nil
}

func (r *reader) rdjson(result rdResult) error {
	// Protocol buffers leave out an empty list, so a source with a name is enough to tell the format.
	if result.Diagnostics == nil && (result.Source == nil || result.Source.Name == "" || result.Message != "") {
		return errors.New(`its JSON has no list of "diagnostics"`)
	}
	for _, found := range result.Diagnostics {
		at := found.Location
		d := diagnostic{
			line: at.Range.Start.Line, endLine: lastLine(at.Range.End.Line, at.Range.End.Column),
			message: found.Message, rule: found.Code.Value, link: found.Code.URL, severity: schema.Severity(cmp.Or(found.Severity, result.Severity)),
		}
		if strings.HasPrefix(at.Path, "file:") {
			d.names = namesOfURI(at.Path)
		} else if at.Path != "" {
			d.names = []string{at.Path}
		}
		if err := r.add(d); err != nil {
			return err
		}
	}
	return nil
}
