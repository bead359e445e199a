package anchor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

func TestFind(t *testing.T) {
	coded := func(cited string) schema.Finding {
		return schema.Finding{Line: 2, Code: []schema.CodeLine{{Number: 1, Text: "open()"}, {Number: 2, Text: cited, Cited: true}, {Number: 3, Text: "close()"}}}
	}
	for name, c := range map[string]struct {
		finding schema.Finding
		text    string
		want    int
	}{
		"in place":                  {coded("return"), "open()|return|close()", 2},
		"moved and indented":        {coded("return"), "a|b|open()|\t return \r|close()", 4},
		"a double took its number":  {coded("return"), "a|return|open()|return|close()", 4},
		"edited":                    {coded("return"), "open()|return 1|close()", 0},
		"a short line, elsewhere":   {coded("return"), "a|b|return|c", 0},
		"a long line, elsewhere":    {coded("return total / count"), "a|b|return total / count|c", 3},
		"two that fit equally":      {coded("return"), "a|open()|return|open()|return", 0},
		"a blank line in place":     {coded(""), "open()||close()", 2},
		"a blank line, not its own": {coded(""), "a||b", 0},
		"a secret, screened":        {coded(`key = "[secret:token:0123abcd]"`), `a|open()|key = "hunter2"|close()`, 3},
		"a secret, since removed":   {coded(`key = "[secret:token:0123abcd]"`), `open()|key = env()|close()`, 0},
		"all secret":                {coded("[secret:token:0123abcd]"), "a|open()|hunter2|close()", 3},
		"all secret, since deleted": {coded("[secret:token:0123abcd]"), "open()|close()|other()", 0},
		"fixed, with a double before a brace": {schema.Finding{Line: 2, Code: []schema.CodeLine{
			{Number: 1, Text: "func a() {"}, {Number: 2, Text: "return err"}, {Number: 3, Text: "}"}, {Number: 4},
		}}, "func a() {|return wrap(err)|}||func b() {|return err|}|", 0},
		"a line cut short": {coded("long…"), "open()|longer|close()", 2},
		"by quotation":     {schema.Finding{Line: 1, Quote: "total / count_all"}, "a|x = total / count_all;", 2},
		"nothing recorded": {schema.Finding{Line: 2}, "a|b", 2},
		"past the end":     {schema.Finding{Line: 3}, "a|b", 0},
	} {
		lines := map[int]string{}
		for i, line := range strings.Split(c.text, "|") {
			lines[i+1] = line
		}
		got, ok := Find(c.finding, lines)
		if assert.Equal(t, c.want > 0, ok, name) && ok {
			assert.Equal(t, c.want, got, name)
		}
	}
}

func TestIdentitiesFollowTheFile(t *testing.T) {
	assert.Equal(t, []string{"a:2", "b:1", "a:1"},
		Identities([]schema.Finding{{Fingerprint: "a", Line: 9}, {Fingerprint: "b", Line: 5}, {Fingerprint: "a", Line: 2}}))
}

func TestReads(t *testing.T) {
	const hidden = `key = "[secret:token:0123abcd]"`
	long := strings.Repeat("word ", 200)
	assert.True(t, Reads(strings.Replace(hidden, "token", "password", 1), hidden))
	assert.True(t, Reads(long, Shorten(long)))
	for line, recorded := range map[string]string{
		`key = "${KEY}"`: hidden, `key = "[secret:token:99999999]"`: hidden, long + "tail": Shorten(long), "wait for it": "wait…",
		"opts = [secret: key, verify: true]": "opts = [secret: key, verify: false]",
	} {
		assert.False(t, Reads(line, recorded), line)
	}
}

func TestOccurrence(t *testing.T) {
	const query = "rows = query(text)"
	for name, c := range map[string]struct {
		// A cited line starts with ">".
		then, now string
		want      int
	}{
		"a copy on its number":          {"a|b|>" + query + "|c|d", "v|w|" + query + "|x|y", 0},
		"a copy with one neighbour":     {"a|b|>" + query + "|c|d", "u|v|w|" + query + "|c|y", 0},
		"a blank line deleted":          {"a||>" + query + "|}", "a|" + query + "|}", 2},
		"a range that opens on a blank": {"a|>|>" + query + "|c", "z|a||" + query + "|c", 3},
	} {
		f, lines := schema.Finding{}, map[int]string{}
		for i, line := range strings.Split(c.then, "|") {
			text, cited := strings.CutPrefix(line, ">")
			if f.Code = append(f.Code, schema.CodeLine{Number: i + 1, Text: text, Cited: cited}); cited && f.Line == 0 {
				f.Line = i + 1
			}
		}
		for i, line := range strings.Split(c.now, "|") {
			lines[i+1] = line
		}
		got, _ := Occurrence(f, lines)
		assert.Equal(t, c.want, got, name)
	}
}

func TestALaterInsertionMovesNoLine(t *testing.T) {
	line, _ := Through(10, patch.Hunks("@@ -50,0 +51,2 @@\n+a\n+b\n"))
	assert.Equal(t, 10, line)
}
