package marker

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var counts = map[string]int{
	"[CONTESTED] One node is not enough.":                               1,
	"Use Redis. [CLARIFY]":                                              1,
	"[CLARIFY]":                                                         1,
	"[CONTESTED: use a[0] instead]":                                     1,
	"[CONTESTED: over\ntwo lines]":                                      1,
	"[CONTESTED: never closed\n\n[CLARIFY] Who?":                        2,
	"[CONTESTED — too slow]":                                            1,
	"**[CLARIFY]** Which region?":                                       1,
	"[**CLARIFY**] Which region?":                                       1,
	`\[CLARIFY\] Which region?`:                                         1,
	"A [CONTESTED] Too slow. B [CLARIFY] Who?":                          2,
	"[CONTESTED][CLARIFY] Both apply.":                                  2,
	"[CLARIFY]`ttl` or `age`?":                                          1,
	"[CLARIFY]: Redis?\n\n[CLARIFY] Who pays?":                          2,
	"[CLARIFY](which of the two?)":                                      1,
	"1. [CLARIFY]\n2. [CLARIFY] 3 or 5?":                                2,
	"Retries: 3 [CLARIFY]":                                              1,
	"The timeout is 30 [CLARIFY] seconds or minutes?":                   1,
	"[CONTESTED] Disagreement on storage: use Postgres.":                1,
	"- item\n\n    [CLARIFY] Nested in the item?":                       1,
	"| cache | [CONTESTED] too small |":                                 1,
	"<!-- [CLARIFY] Who owns this? -->":                                 1,
	"## Key decisions\n\n[CLARIFY] Which?":                              1,
	"```markdown\n# Plan\n[CLARIFY] Who?\n`[CLARIFY]`\n```":             1,
	"## Legend\n\n- [CLARIFY] ask the owner\n\n## Plan\n[CLARIFY] Who?": 1,

	"[CLARIFY] means of payment: card or cash.":      1,
	"[CLARIFY] means what, exactly?":                 1,
	"[CONTESTED] marks are stored per user; say so.": 1,
	"[CLARIFY] for which region?":                    1,

	"[CLARIFY] items per page: 20 or 50?":                                    1,
	"Each release is tagged [CONTESTED] Use the commit hash instead.":        1,
	"The job runs every [CLARIFY] hour or day?":                              1,
	"[CLARIFY-1] Which region?":                                              1,
	"Use 3 replicas [CONTESTED: 5]":                                          1,
	"[CLARIFY] 3 or 5":                                                       1,
	"[CLARIFY] count or total":                                               1,
	"[CONTESTED] use 5":                                                      1,
	"### Key\n\n[CONTESTED] It must include the tenant.":                     1,
	"### Legend\n\nBelow the plot. [CONTESTED] It hides the axis.":           1,
	"Here:\n```markdown\n# Plan\n[CLARIFY] Who?\n```go\nx()\n```\nMore\n```": 1,
	"[CLARIFY 1] Which region?":                                              1,
	"[CONTESTED by security: tokens must expire]":                            1,
	"[CONTESTED][security] Tokens must not be logged.":                       1,
	"- Legend: below the plot [CONTESTED: it hides the axis]":                1,
	"[CLARIFY] Ambiguity:\n- daily\n- hourly":                                1,
	"[CONTESTED] Disagreement remains\n- use Redis":                          1,
	"[CONTESTED]/[CLARIFY] Redis or Postgres?":                               2,

	// What may be a note counts as one.
	"See [CLARIFY][1].\n\n[CONTESTED]: https://example.com/x": 2,
	"- **[CONTESTED]** - disagreement between reviewers":      1,
	"Resolve [CONTESTED] and [CLARIFY] before merging.":       2,
	"I resolved the [CLARIFY] about regions.":                 1,

	"Use [CONTESTED] for disagreements and [CLARIFY] for ambiguity.": 0,
	"[CONTESTED] means that we differ.":                              0,

	"No marker, a [clarify] in lower case, [CLARIFYING].":          0,
	"Write `[CONTESTED]` or ``a ` [CLARIFY: x]``.":                 0,
	"```\n[CLARIFY] Who?\n```":                                     0,
	"Text\n\n~~~md\n[CLARIFY] Who?\n~~~":                           0,
	"Text\n\n    [CLARIFY] Who?":                                   0,
	"See [CLARIFY](#clarify) and [the [CONTESTED] one](x.md).":     0,
	"Legend: [CONTESTED] we differ, [CLARIFY: question] unclear":   0,
	"**Legend:**\n- [CONTESTED] we differ\n- [CLARIFY] ask":        0,
	"Legend\n[CONTESTED] we differ\n[CLARIFY] ask":                 0,
	"[CONTESTED] = we differ\n[CLARIFY] marks an open question":    0,
	"Mark disagreement with [CONTESTED] and doubt with [CLARIFY].": 0,
	"Write [CONTESTED: <why>] or \"[CLARIFY]\".":                   0,
	"No [CLARIFY] markers remain.":                                 0,
	"[CONTESTED]: 2\n[CLARIFY] count: 0":                           0,
	"Remaining: 0 [CONTESTED], 1 [CLARIFY]":                        0,
	"| [CLARIFY] | 3 |":                                            0,
	"~~[CLARIFY] Which region?~~ Europe.":                          0,
}

func TestCount(t *testing.T) {
	for text, want := range counts {
		assert.Equal(t, want, Count(text), text)
		assert.Equal(t, want, Count("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")), "with a BOM and CRLF: %s", text)
	}
}

func TestNotes(t *testing.T) {
	const line = "**[CONTESTED]** One node. [CLARIFY: which region?]"
	context := "Keep sessions in Redis.\n\n" + line + "\nIt matters."
	assert.Equal(t, []Note{
		{Kind: "CONTESTED", Text: "[CONTESTED] One node.", Context: context, Line: 5},
		{Kind: "CLARIFY", Text: "[CLARIFY: which region?]", Context: context, Line: 5},
	}, Notes("# Plan\n\n"+context+"\n\nLater."))
}

func TestContextOnALongLineIsBounded(t *testing.T) {
	notes := Notes(strings.Repeat("数", 5000) + " [CLARIFY] " + strings.Repeat("据", 5000))
	require.Len(t, notes, 1)
	assert.Less(t, len(notes[0].Context), 3*reach)
	assert.True(t, utf8.ValidString(notes[0].Context))
}

func TestALongLineKeepsItsNotesAndItsCode(t *testing.T) {
	for _, filler := range []string{"word ", "[a](", ">"} {
		assert.Equal(t, 1, Count(strings.Repeat(filler, 20_000)+" `[CLARIFY]` [CONTESTED] Too slow."), filler)
	}
}

func FuzzNotes(f *testing.F) {
	for text := range counts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		notes := Notes(text)
		require.Len(t, notes, Count(text))
		for _, note := range notes {
			require.Contains(t, note.Text, note.Kind)
			require.Contains(t, strings.Split(text, "\n")[note.Line-1], note.Kind)
			require.True(t, !utf8.ValidString(text) || utf8.ValidString(note.Context))
		}
	})
}
