package runner

import (
	"io"

	"example.com/prr/internal/output/display"
	"example.com/prr/internal/output/format"
	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

// Progress returns a Session.Observe for one run, which writes the lines that prr writes to a log.
func Progress(w io.Writer) func(schema.Event) { return display.New(w, display.Options{}).Observe }

// WriteReport writes a result as prr's --format does: as markdown, text, json, html, sarif, rdjson or github.
func WriteReport(w io.Writer, formatName string, result *schema.Result) error {
	return format.Write(w, formatName, result, report.Options{}, "")
}
