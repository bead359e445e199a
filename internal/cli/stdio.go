package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"

	"golang.org/x/term"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/recipe/yamlfile"
)

const (
	// reportMode is the permission of a new report file, before the umask.
	reportMode   = 0o666
	defaultWidth = 100
)

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(file *os.File) bool { return isTerminal(file) && os.Getenv("NO_COLOR") == "" }

// windowWidth is 0 for a file that is no terminal.
func windowWidth(file *os.File) int {
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}

func stdoutWidth() int { return cmp.Or(windowWidth(os.Stdout), defaultWidth) }

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // on Windows
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}

// printBytes writes to standard output. A closed pipe, as after head, is not an error.
func printBytes(data []byte) error {
	if _, err := os.Stdout.Write(data); err != nil && !isClosedPipe(err) {
		return &exitError{exitIncomplete, err}
	}
	return nil
}

// printText prints text for a person, with its control characters and workflow commands made harmless.
func printText(text string) error {
	return printBytes([]byte(markdown.Defuse(plaintext.Printable(text))))
}

// printDocument prints text that a program may read, such as a patch. It keeps the line ends, and
// defuses workflow commands only where a runner may see them.
func printDocument(text string) error {
	lines := strings.Split(text, "\r\n")
	for i, line := range lines {
		lines[i] = plaintext.Printable(line)
	}
	text = strings.Join(lines, "\r\n")
	if info, _ := os.Stdout.Stat(); os.Getenv("GITHUB_ACTIONS") != "" && (info == nil || !info.Mode().IsRegular()) {
		text = markdown.Defuse(text)
	}
	return printBytes([]byte(text))
}

func printJSON(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return printBytes([]byte(report.InertJSON(string(encoded)) + "\n"))
}

// table lines up rows of cells, each of one line.
func table(rows [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // a strings.Builder never fails
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// readLimited reads a YAML file that the user named.
func readLimited(name string) ([]byte, error) {
	data, err := yamlfile.ReadFile(name)
	if len(data) > yamlfile.MaxBytes {
		return nil, fmt.Errorf("%s: %w", name, yamlfile.ErrTooLarge)
	}
	return data, err
}
