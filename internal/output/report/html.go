package report

import (
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/style.css
	pageStyle string
	//go:embed page/filter.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"plain":  func(text any) string { return plaintext.Printable(fmt.Sprint(text)) },
		"prose":  proseHTML,
		"line":   lineHTML,
		"inline": inline,
	}).Parse(pageSource))
})

// page is a packet with what only a page has room for.
type page struct {
	packet
	Policy   string
	Style    template.CSS
	Script   template.JS
	Filters  []filter
	Passes   []pass
	Timeline []bar
}

// filter is a row of switches, one for each value that an item has.
type filter struct {
	Name, Title string
	Choices     []choice
}

type choice struct {
	Value, Label string
	Count        int
}

// HTML writes the report as one page that makes no request and runs no script but its own.
func HTML(w io.Writer, r *schema.Result, o Options) error {
	// A browser hashes a script after it has normalised line ends, which a checkout may have changed.
	style, script := plaintext.Decode([]byte(pageStyle)), plaintext.Decode([]byte(pageScript))
	p := page{packet: newPacket(r, o), Style: template.CSS(style), Script: template.JS(script)}
	p.Policy = fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", digest(style), digest(script))
	p.Filters = filters(p.Body)
	if !o.Quiet {
		p.Passes, p.Timeline = passes(r), timeline(r)
	}
	var out strings.Builder
	if err := pageTemplate().Execute(&out, p); err != nil {
		return fmt.Errorf("write the page: %w", err)
	}
	_, err := io.WriteString(w, markdown.EscapeCommands(markdown.EscapeLabels(out.String())))
	return err
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func proseHTML(md safe) (template.HTML, error) {
	var out strings.Builder
	err := converter().Convert([]byte(md), &out)
	return template.HTML(markdown.Rejoin(out.String())), err
}

// lineHTML is proseHTML for one line, without the paragraph around it.
func lineHTML(md safe) (template.HTML, error) {
	paragraph, err := proseHTML(md)
	return template.HTML(strings.TrimSuffix(strings.TrimPrefix(string(paragraph), "<p>"), "</p>\n")), err
}

// filters is empty where there is nothing to choose between.
func filters(body []section) []filter {
	var items []item
	for _, s := range body {
		items = append(items, s.Items...)
	}
	if len(items) < 2 {
		return nil
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.Severity.Rank() - a.Severity.Rank() })
	severity, status := filter{Name: "severity", Title: "Severity"}, filter{Name: "status", Title: "Status"}
	for _, it := range items {
		severity.add(string(it.Severity), string(it.Severity))
		status.add(string(it.Status), statusWord(it.Status))
	}
	return []filter{severity, status}
}

func (f *filter) add(value, label string) {
	i := slices.IndexFunc(f.Choices, func(c choice) bool { return c.Value == value })
	if i < 0 {
		i, f.Choices = len(f.Choices), append(f.Choices, choice{Value: value, Label: capital(label)})
	}
	f.Choices[i].Count++
}
