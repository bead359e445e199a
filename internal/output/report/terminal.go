package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	defaultWidth = 80
	minWidth     = 20
	// maxWidth keeps lines readable in a wide window.
	maxWidth = 110
)

var (
	subheadingInk = ink{hue: lipgloss.Blue, bold: true}
	codeInk       = ink{hue: lipgloss.Cyan}
)

// Terminal writes the report as text wrapped to o.Width, with no escapes unless o.Color is set.
func Terminal(w io.Writer, r *schema.Result, o Options) error {
	content := newPacket(r, o)
	p := pen{width: min(max(cmp.Or(o.Width, defaultWidth), minWidth), maxWidth), color: o.Color}
	label := content.ownLabel()
	blocks := append(each(content.Notices, p.notice), p.verdict(content.Title, content.Verdict))
	for _, s := range content.printed() {
		blocks = append(blocks, p.section(s))
	}
	text := markdown.SplitLabels(strings.Join(stack(blocks...), "\n"))
	// The rest of the line may have been wrapped.
	if name, rest, ok := strings.Cut(strings.Join(p.prose(label), "\n"), ":"); ok {
		text += "\n" + name + ":" + markdown.SplitLabels(rest)
	}
	_, err := fmt.Fprintln(w, markdown.Defuse(text))
	return err
}

// raw is a piece of untrusted text, on one line.
func raw(text string, with ink) piece {
	return piece{strings.ReplaceAll(plaintext.Printable(text), "\n", " "), with}
}

func toneInk(t tone) ink {
	switch t {
	case good:
		return ink{hue: lipgloss.Green, bold: true}
	case caution:
		return ink{hue: lipgloss.Yellow, bold: true}
	case bad:
		return ink{hue: lipgloss.Red, bold: true}
	}
	return subheadingInk
}

func severityInk(s schema.Severity) ink {
	switch s {
	case schema.Critical:
		return ink{hue: lipgloss.Red, bold: true}
	case schema.High:
		return ink{hue: lipgloss.Red}
	case schema.Medium:
		return ink{hue: lipgloss.Yellow}
	}
	return plainInk
}

func (p pen) notice(n notice) []string {
	inner, bar := p.narrowed(2), p.paint("┃", toneInk(n.Tone))+" "
	return hang(bar, bar, append(inner.wrap(raw(n.Lead+" ", toneInk(n.Tone)), raw(n.Text, plainInk)), inner.prose(n.More)...))
}

func (p pen) verdict(title string, v verdict) []string {
	return slices.Concat(p.wrap(raw(title, boldInk)), p.wrap(raw(v.Word+" ", toneInk(v.Tone)), raw(v.Text, plainInk)), p.prose(v.Rules))
}

func (p pen) section(s section) []string {
	blocks := [][]string{append(p.rule(s.Title), p.prose(s.Text)...)}
	return stack(append(blocks, each(s.Items, p.item)...)...)
}

// rule is a title with a line out to the margin.
func (p pen) rule(title string) []string {
	lines := p.wrap(raw(title, boldInk))
	if len(lines) == 0 {
		return []string{p.paint(strings.Repeat("─", p.width), faintInk)}
	}
	last := &lines[len(lines)-1]
	if room := p.width - lipgloss.Width(*last) - 1; room > 0 {
		*last += " " + p.paint(strings.Repeat("─", room), faintInk)
	}
	return lines
}

func (p pen) item(it item) []string {
	label := fmt.Sprintf("%-2s ", it.label())
	inner := p.narrowed(len(label))
	head := slices.Concat(
		inner.title(it.Title),
		inner.wrap(dotted(raw(strings.ToUpper(string(it.Severity)), severityInk(it.Severity)), raw(it.Place, codeInk), raw(it.Source, faintInk))...),
		inner.wrap(raw(it.Standing(), faintInk)),
		inner.wrap(raw(it.Doubt, ink{hue: lipgloss.Yellow})),
	)
	remarks := append(slices.Concat(each(it.Remarks, inner.remark)...), inner.wrap(raw(it.Agreement, faintInk))...)
	body := stack(head, inner.excerpt(it.Code, it.Severity), inner.prose(it.Detail), inner.prose(it.Fix), inner.prose(it.ProofNote), inner.prose(it.Evidence),
		inner.prose(it.AlsoAt), remarks)
	return hang(p.paint(label, boldInk), strings.Repeat(" ", len(label)), body)
}

// dotted puts a dot between the pieces that are not empty.
func dotted(pieces ...piece) []piece {
	var all []piece
	for _, next := range pieces {
		if next.text == "" {
			continue
		}
		if len(all) > 0 {
			all = append(all, piece{" · ", faintInk})
		}
		all = append(all, next)
	}
	return all
}

func (p pen) excerpt(code []schema.CodeLine, severity schema.Severity) []string {
	var lines []string
	bar := p.paint("│", faintInk) + " "
	for _, line := range code {
		margin := suffixed(gutter(code, line), " ")
		textInk, marginInk := plainInk, severityInk(severity)
		if margin != "" && !line.Cited {
			textInk, marginInk = faintInk, faintInk
		}
		folded := p.narrowed(len(margin)+2).fold(line.Text, textInk)
		lines = append(lines, hang(p.paint(margin, marginInk)+bar, strings.Repeat(" ", len(margin))+bar, folded)...)
	}
	return lines
}

func (p pen) remark(said remark) []string {
	return hang(p.paint("↳ ", faintInk), "  ", p.narrowed(2).prose(said.markdown()))
}
