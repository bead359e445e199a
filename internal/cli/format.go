package cli

import (
	"errors"
	"io"
	"os"

	"example.com/prr/internal/output/format"
	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

const (
	formatMarkdown    = "markdown"
	formatText        = "text"
	formatJSON        = "json"
	formatHTML        = "html"
	formatSARIF       = "sarif"
	formatRDJSON      = "rdjson"
	formatCodeQuality = "codequality"
	formatGitHub      = "github"

	// maxJobSummary is a little under the 1 MiB that GitHub takes from one step.
	maxJobSummary = 900 << 10
)

var (
	formatNames    = format.Names()
	formatOfEnding = map[string]string{
		".md": formatMarkdown, ".json": formatJSON, ".html": formatHTML, ".htm": formatHTML, ".sarif": formatSARIF, ".rdjson": formatRDJSON,
	}
)

func render(w io.Writer, name string, result *schema.Result, options report.Options) error {
	return format.Write(w, name, result, options, version())
}

func appendJobSummary(result *schema.Result) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, reportMode)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, report.Comment(result, maxJobSummary)+"\n")
	return errors.Join(err, file.Close())
}

func fullFormat(name string) string {
	if name == "md" {
		return formatMarkdown
	}
	return name
}
