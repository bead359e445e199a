package ci

import (
	"io"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

type rdResult struct {
	Source      rdSource       `json:"source"`
	Diagnostics []rdDiagnostic `json:"diagnostics"`
}

type rdSource struct {
	Name string `json:"name"`
}

type rdDiagnostic struct {
	Message  string     `json:"message"`
	Location rdLocation `json:"location"`
	Severity string     `json:"severity"`
	Code     rdCode     `json:"code"`
	// OriginalOutput is what reviewdog prints at a terminal.
	OriginalOutput string `json:"original_output"`
}

type rdCode struct {
	Value string `json:"value"`
}

type rdLocation struct {
	Path  string  `json:"path,omitempty"`
	Range rdRange `json:"range,omitzero"`
}

type rdRange struct {
	Start rdPosition `json:"start"`
	End   rdPosition `json:"end"`
}

type rdPosition struct {
	Line int `json:"line"`
}

// RDJSON writes a result in reviewdog's diagnostic format. The format has no field for the state of
// a run, so that comes first, as diagnostics with no place.
func RDJSON(w io.Writer, r *schema.Result) error {
	list := []rdDiagnostic{}
	for _, n := range notices(r) {
		list = append(list, diagnostic(n.level, n.kind, place{}, n.text))
	}
	for _, f := range r.Findings {
		list = append(list, diagnostic(levelOf(f.Severity), category(f), placeOf(f), paragraphs(r, f)...))
	}
	return writeJSON(w, rdResult{rdSource{toolName}, list})
}

func diagnostic(l level, code string, at place, paragraphs ...string) rdDiagnostic {
	line := string(l) + ": " + paragraphs[0]
	if at.file != "" {
		line = schema.Pos{File: at.file, Line: at.first}.String() + ": " + line
	}
	return rdDiagnostic{
		Message:        inert(paragraphs...),
		Location:       rdLocation{at.file, rdRange{rdPosition{at.first}, rdPosition{at.last}}},
		Severity:       map[level]string{levelError: "ERROR", levelWarning: "WARNING", levelNote: "INFO"}[l],
		Code:           rdCode{code},
		OriginalOutput: markdown.Defuse(plaintext.Line(line, maxDetailChars)),
	}
}
