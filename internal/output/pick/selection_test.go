package pick

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

var five = []schema.Finding{{Number: 1}, {Number: 2}, {Number: 3}, {Number: 4}, {Number: 5}}

func TestSelect(t *testing.T) {
	for selection, want := range map[string][]int{
		"1,3,5": {1, 3, 5}, "2-4": {2, 3, 4}, "#2-#4": {2, 3, 4}, "keep 5, 1 and #3": {1, 3, 5}, " Keep 2 – 3,3,\r\n": {2, 3},
		"all except 2": {1, 3, 4, 5}, "except 1-4": {5}, "ALL": {1, 2, 3, 4, 5}, "keep all": {1, 2, 3, 4, 5}, "none": nil,
	} {
		kept, err := Select(selection, five)
		require.NoError(t, err, selection)
		var got []int
		for _, f := range kept {
			got = append(got, f.Number)
		}
		assert.Equal(t, want, got, selection)
	}
	for selection, want := range map[string]string{
		"": "names no finding", "all except": "names no finding", "all 2": `only "except"`, "4-2": "write 2-4",
		"6": "no finding 6: they run from 1 to 5", "0": "no finding 0", "1-999999999999": "no finding 999999999999",
		"two": `"two" is not a number`, "-1": "not a number", "none 1": `"none" is not`, "except 9": "no finding 9",
	} {
		_, err := Select(selection, five)
		assert.ErrorContains(t, err, want, selection)
	}
	_, err := Select("1", nil)
	assert.ErrorContains(t, err, "the run has none")
}

func FuzzSelect(f *testing.F) {
	f.Add("all except 2-3, 5")
	f.Fuzz(func(t *testing.T, selection string) {
		kept, _ := Select(selection, five)
		assert.Subset(t, five, kept)
	})
}

func TestDrafts(t *testing.T) {
	r := &schema.Result{ID: "r1", Recipe: "diff", Outcome: schema.Incomplete, Scripted: true}
	kept := []schema.Finding{
		{Title: "No guard", Severity: schema.High, Category: "data", File: "a.go", Line: 3, EndLine: 4, Detail: "It divides by zero.", Fix: "Check\nn.",
			Code: []schema.CodeLine{{Number: 2, Text: "near"}, {Number: 3, Text: "x / n", Cited: true}}},
		{Title: "Ask @team\n- [x] <img src=x>", Severity: schema.Low, Detail: "Closes #1"},
	}
	from := "From prr run `r1` of the recipe `diff`. The review did not finish. Its replies were scripted: no model was called.\n"
	assert.Equal(t, from+"\n- [ ] **high:** No guard\n  - Where: `a.go:3-4`\n  - Fix: Check n.\n", Checklist(r, kept[:1]))
	assert.Equal(t, "# No guard\n\n- Severity: high\n- Category: data\n- Where: `a.go:3-4`\n\n## Problem\n\nIt divides by zero.\n\n"+
		"```go\nx / n\n```\n\n## Suggested fix\n\nCheck\nn.\n\n"+from, Issues(r, kept[:1]))
	for _, text := range []string{Checklist(r, kept), Issues(r, kept)} {
		assert.NotRegexp(t, `@team|\n- \[x\]|[^\\]<img|#1`, text)
	}
}
