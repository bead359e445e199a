// Package format lists the formats of a report, and writes one by its name.
package format

import (
	"errors"
	"io"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/output/report/ci"
	"example.com/prr/schema"
)

// Names returns the names that Write takes.
func Names() []string {
	return []string{"markdown", "text", "json", "html", "sarif", "rdjson", "github", "codequality"}
}

// Write writes a result's report. version is prr's own, for SARIF, and may be empty.
func Write(w io.Writer, name string, result *schema.Result, options report.Options, version string) error {
	switch name {
	case "markdown":
		return report.Markdown(w, result, options)
	case "text":
		return report.Terminal(w, result, options)
	case "json":
		return report.JSON(w, result, options)
	case "html":
		return report.HTML(w, result, options)
	case "sarif":
		return ci.SARIF(w, result, version)
	case "rdjson":
		return ci.RDJSON(w, result)
	case "codequality":
		return ci.CodeQuality(w, result)
	case "github":
		return ci.Annotations(w, result)
	}
	return errors.New(plaintext.Unknown("format", name, Names()))
}
