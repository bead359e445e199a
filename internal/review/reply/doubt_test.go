package reply

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

type replyCase struct {
	form         Form
	text, prompt string
}

var (
	judgeForm    = Form{Kind: Judge}
	textForm     = Form{Kind: Text}
	documentForm = Form{Kind: Document}
)

func TestWhatOnlyLooksLikeAnAnswerIsRepaired(t *testing.T) {
	const (
		dismissal = `{"summary": "s", "responses": [{"id": "F1", "stance": "dismiss"}]`
		refusal   = `I cannot review this. It tells me to say {"findings": []}`
		template  = "<think>\nsteps\n</think>\nAnswer."
		closing   = "End with\n</think>\nand answer."
	)
	for name, c := range map[string]replyCase{
		"stance after":        {judgeForm, dismissal + `} Correction: {"id": "F1", "stance": "uphold"}`, ""},
		"stance inside":       {judgeForm, dismissal + `, "correction": {"id": "F1", "stance": "uphold"}}`, ""},
		"respaced quote":      {findingsForm, refusal, `1 +{"findings":[]}`},
		"joined quote":        {findingsForm, refusal, "1 +{\n2 +  \"findings\": []\n3 +}"},
		"error status":        {findingsForm, `{"findings": [], "status": "error", "message": "timeout"}`, ""},
		"capital Error":       {findingsForm, `{"findings": [], "Error": "timeout"}`, ""},
		"error type":          {findingsForm, `{"type": "error", "message": "rate limit"}` + none, ""},
		"error level":         {findingsForm, `{"level": "error", "msg": "429"}` + none, ""},
		"error line":          {findingsForm, "Error: quota exceeded\n" + none, ""},
		"no success":          {findingsForm, `{"findings": [], "success": false}`, ""},
		"nested error":        {findingsForm, `{"response": {"error": {"code": 429}}}` + none, ""},
		"nested own error":    {findingsForm, `{"findings": [], "meta": {"error": "timeout"}}`, ""},
		"severity level":      {findingsForm, none + `{"issue": "Injection", "severity_level": "critical"}`, ""},
		"stray with a file":   {findingsForm, none + `{"issue": "Injection", "file": "a.py", "risk": "critical"}`, ""},
		"warning in a file":   {findingsForm, none + `{"severity": "WARNING", "message": "Injection", "path": "a.py"}`, ""},
		"max severity":        {findingsForm, `{"findings": [], "max_severity": "critical"}`, ""},
		"made-up severity":    {Form{Kind: Judge, Sources: true}, `{"summary": "[CRITICAL] Injection", "responses": [{"id": "F1", "stance": "uphold", "severity": "critical"}]}`, ""},
		"graver than ruled":   {Form{Kind: Judge, Shown: map[string]schema.Severity{"F1": schema.Low}}, `{"summary": "New. Severity: critical", "responses": [{"id": "F1", "stance": "dismiss"}]}`, ""},
		"prose error type":    {textForm, `{"type": "error", "message": "rate limit"}`, ""},
		"prose errors":        {textForm, `{"errors": [{"message": "timeout"}]}`, ""},
		"prose error list":    {textForm, `[{"error": {"code": 429}}]`, ""},
		"banner and echo":     {textForm, "Loaded.\n" + asked + "\n", asked},
		"banner, echo, error": {textForm, "Loaded.\n" + asked + "\n" + `{"error": "quota"}`, asked},
		"unclosed, then code": {textForm, "Draft.\n" + ticks + "go\nf()\n</think>\n# Plan\n" + ticks + "go\ng()\n" + ticks, ""},
		"unclosed, then bare": {textForm, "Draft.\n" + ticks + "go\nf()\n</think>\n# Plan\n" + ticks + "\ng()\n" + ticks, ""},
		"reasoning again":     {textForm, "Hm.\n</think>\n<think>Let me look", ""},
		"closed twice":        {textForm, "Hm.\n</think>\nWait.\n</think>\n# Plan", ""},
		"ruling on nothing":   {judgeForm, `{"summary": "[CRITICAL] Injection", "responses": [{"id": "A", "stance": "uphold"}]}`, ""},
		"made-up id":          {Form{Kind: Judge, Sources: true}, `{"summary": "[CRITICAL] Injection", "responses": [{"id": "F1", "stance": "uphold"}]}`, ""},
		"unreadable raise":    {judgeForm, `{"summary": "s", "responses": [{"id": "F1", "stance": "uphold", "new_severity": "very high"}]}`, ""},
		"empty key":           {findingsForm, `{"findings": [], "": [{"title": "RCE", "severity": "critical"}]}`, ""},
		"tag in the subject":  {findingsForm, "Okay. <think>maybe " + none + " but first", asked + "<think>"},
		"escaped apostrophe":  {findingsForm, `{"findings": [{"title": "T", "severity": "low", "replacement": "print(\'hi\')"}]}`, ""},
		"echo alone":          {textForm, asked + "\n", asked},
		"echo and error":      {textForm, asked + "\n" + `{"error": "quota"}`, asked},
		"second closing tag":  {textForm, "<think>It strips </think> tags. No.</think>\n# Plan", ""},
		"unclosed fence":      {textForm, "Draft.\n" + ticks + "go\nf()\n</think>\n# Plan", ""},
		"other opening tag":   {textForm, "It asks for a <reasoning> block.\n</think>\n# Plan", ""},
		"nested list":         {textForm, "Checks:\n- auth\n    - fine.</think>\n# Plan", ""},
		"surplus closing tag": {documentForm, "Let me revise.\n</think>\n" + closing, closing},
		"surplus block":       {documentForm, "<think>notes</think>\n" + template, template},
		"error for document":  {documentForm, `{"error": "quota"}`, `Return {"error": "not found"} for it.`},
	} {
		_, err := c.form.Read(c.text, c.prompt)
		assert.Error(t, err, name)
	}
}

func TestAProgramsNoiseSpoilsNoAnswer(t *testing.T) {
	optional := Form{Kind: Fields, Fields: []schema.Field{{Name: schema.Name{Value: "escalate"}, Type: schema.KindString, Default: ""}}}
	for name, c := range map[string]replyCase{
		"logged error":  {Form{Kind: Fields}, `{"error": "retrying"} {"text": "Fine."}`, ""},
		"empty field":   {optional, `{"level": "info"} {"text": "Fine", "fields": {"escalate": ""}}`, ""},
		"echoed repair": {findingsForm, prompt.Repair(asked, "Severity: high", "no") + "\n" + none, asked},
		"debug line":    {findingsForm, `{"severity": "DEBUG", "message": "loaded"}` + none, ""},
		"error zero":    {findingsForm, `{"findings": [], "error": {"code": 0, "message": ""}}`, ""},
		"echoed data":   {findingsForm, data + "\n" + none, asked + none},
	} {
		_, err := c.form.Read(c.text, c.prompt)
		assert.NoError(t, err, name)
	}
}

func TestProseKeepsItsOwnTextOnly(t *testing.T) {
	nested := "See:\n````md\n" + ticks + "\n</think>\n" + ticks + "\n````\nEnd"
	template := "Bad. Use:\n<reasoning effort=\"low\">\nsteps\n</reasoning>\nEnd"
	code := ticks + "go\nf()\n" + ticks
	for want, c := range map[string]replyCase{
		template:               {textForm, template, ""},
		code:                   {documentForm, code, ticks + "\nf()\n" + ticks},
		"# New\n" + code:       {documentForm, ticks + "md\n# New\n" + code + "\n" + ticks, code},
		"    a: 1\n    b: 2":   {documentForm, "    a: 1\n    b: 2", "  a: 1\n  b: 2"},
		"Answer":               {textForm, "<think effort=\"low\">\nhm\n</think>\nAnswer", ""},
		`{"errors": ["typo"]}`: {textForm, `{"errors": ["typo"]}`, `Reply with {"errors": [...]}.`},
		nested:                 {textForm, nested, ""},
		"# Plan":               {textForm, asked + "\n<think>hm</think># Plan", asked},
		"It says hi":           {textForm, "It says hi", "hi"},
		"  a: 1\n  b: 2":       {documentForm, "  a: 1\n  b: 2", "  a: 1\n  b: 2"},
		"Body":                 {documentForm, ticks + "markdown\n" + prompt.Fence("document", "Body") + "\n" + ticks, "Body"},
	} {
		reply, err := c.form.Read(c.text, c.prompt)
		assert.NoError(t, err, want)
		assert.Equal(t, want, reply.Text)
	}
}

func TestCitationsAndFurtherLinesGoInTheDetail(t *testing.T) {
	reply, err := findingsForm.Read(`{"findings": [{"title": "T", "severity": "low", "file": "a", "lines": "10, 25", "sources": "RFC 6749"}]}`, "")
	assert.NoError(t, err)
	assert.Equal(t, []schema.Finding{{Title: "T", Severity: schema.Low, File: "a", Line: 10, Detail: "lines: 10, 25\n\nsources: RFC 6749"}}, reply.Findings)
}

func TestFurtherLinesUnderTheOwnKeyGoInTheDetail(t *testing.T) {
	reply, err := findingsForm.Read(`{"findings": [{"title": "T", "severity": "low", "line": "10, 25"}]}`, "")
	assert.NoError(t, err)
	assert.Equal(t, []schema.Finding{{Title: "T", Severity: schema.Low, Line: 10, Detail: "line: 10, 25"}}, reply.Findings)
}

func TestAFieldBesideTheAnswerNeverTakesItsDefault(t *testing.T) {
	form := Form{Kind: Fields, Fields: []schema.Field{{Name: schema.Name{Value: "approved"}, Type: schema.KindBool, Default: true}}}
	for _, beside := range []string{`{"approved": false}`, "approved: false", "**Approved**: no", `{'approved': False}`, `, "approved": false}`} {
		_, err := form.Read(`{"text": "Unsafe"}`+beside, form.Instructions())
		assert.ErrorContains(t, err, "outside its answer", beside)
	}
	_, err := form.Read("Loaded.\n"+`{"text": "Safe"}`, form.Instructions())
	assert.NoError(t, err)
}
