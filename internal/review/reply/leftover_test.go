package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

func TestAFindingOutsideTheAnswerIsRepairedHoweverItIsSpelled(t *testing.T) {
	for _, text := range []string{
		`{"findings": [], "issues": [{"title": "RCE", "severity": "Critical (data loss)"}]}`,
		`{"findings": [], "issues": [{"title": "RCE", "priority": "critical"}]}`,
		`{"findings": [], "bugs": ["SQL injection in login"]}`,
		`{"findings": [], "critical_issue": "SQL injection in login"}`,
		`{"findings": [], "severity": "critical"}`, `{"findings": [], "responses": [{"title": "RCE"}]}`,
		`{"problem": "RCE", "severity": "very high"}` + none,
		`{"title": "Real", "severity": "high", "file": "other.py"}` + answer,
		"### [CRITICAL] SQL injection in login\n" + none,
		"1. **High**: SQL injection in login\n" + none,
		"### [CRITICAL]\nInjection\n" + none, "**High:**\n- Injection\n" + none, "[HIGH] 500 on every login\n" + none, "## Major\r\nInjection\r\n" + none,
		"Finding 1 [HIGH]: injection\n" + none, "1. Injection [HIGH]\n" + none, "| Injection | High |\n" + none, "High - injection\n" + none,
		"[CRITICAL] None of the endpoints check\n" + none, "[HIGH] 0.5 is too short\n" + none, "[BLOCKING] Injection\n" + none,
		"Bad. Severity: `critical`\n" + none, "Severity: [HIGH]\n" + none, "**Severity:** 🔴 High\n" + none, "Bad. Severity: _severe_\n" + none,
		`{"findings": [], "summary": "[CRITICAL] Injection"}`, `{"findings": [], "text": "**High**: injection"}`,
		`{"findings": [], "summary": ["Injection. Severity: critical"]}`, `{"findings": [], "critical_issue": "登录接口存在SQL注入漏洞"}`,
		none + `{"note": "[CRITICAL] Injection"}`, none + `{"result": ` + quote(strings.ReplaceAll(critical, " ", "")) + `}`,
		none + `{"title": "Injection", "detail": "uses "id" unescaped"}`, none + `{"title": "Injec`,
		"**High severity:** Injection\n" + none, "Severity level: high\n" + none, "| No auth check | High | N/A |\n" + none, "| 1 | High | 0 | No auth |\n" + none,
		none + `{"critical": "SQL injection in login"}`, "Critical: 0, High: 2\n" + none, "|Injection|High|\n" + none,
		"- Critical: SQL injection in login\n" + none,
		"SQL injection. Severity: very high\n" + none,
		answer + "\nOne more: SQL injection in b.py. Severity: high",
	} {
		_, err := findingsForm.Read(text, asked)
		assert.Error(t, err, text)
	}
	for _, kind := range []Kind{Challenge, Judge} {
		_, err := Form{Kind: kind}.Read(`{"summary": "", "responses": [], "findings": []}`+"\nNew: auth bypass. Severity: critical", asked)
		assert.ErrorContains(t, err, "outside its answer", kind)
		_, err = Form{Kind: kind}.Read(`{"summary": "New: auth bypass. Severity: critical", "responses": []}`, asked)
		assert.ErrorContains(t, err, "outside its answer", kind)
	}
	_, err := Form{Kind: Judge, Fields: verdict[:1]}.Read(`{"summary": "s", "fields": {"verdict": "GO", `+critical[1:]+`}`, "")
	require.ErrorContains(t, err, "outside its answer")
	assert.Contains(t, prompt.Repair("", "", "unusable reply: "+err.Error()), "no severity in a summary")
}

func TestOnlyAWholeEchoOfThePromptExcusesAMark(t *testing.T) {
	rules := prompt.Join("House rules.", "**Severity:** high", asked)
	for _, echo := range []string{rules, strings.ReplaceAll(rules, "\n", "\r\n")} {
		_, err := findingsForm.Read(echo+"\n"+none, rules)
		require.NoError(t, err)
	}
	_, err := findingsForm.Read("### Injection\n\n**Severity:** high\n\n"+none, rules)
	assert.ErrorContains(t, err, "outside its answer")
}

func TestOnlyThePromptsOwnDataIsLeftOutAsAnEcho(t *testing.T) {
	reply, err := findingsForm.Read(strings.Replace(data, "\n", "\n"+critical+"\n", 1)+"\n"+none, asked)
	require.NoError(t, err)
	assert.Equal(t, []schema.Finding{{Title: "Grave", Severity: schema.Critical}}, reply.Findings)
}

func TestOrdinaryWordsAreNoFinding(t *testing.T) {
	for _, text := range []string{
		`{"findings": [], "summary": "Setting severity: error for this lint rule is fine."}`,
		`{"findings": [{"title": "T", "severity": "high"}], "summary": "One finding, severity: high."}`,
		`{"findings": [], "responses": [{"id": "F1", "stance": "accept"}], "text": "All is well.", "fields": {"verdict": "GO"}}`,
		"High-level view: nothing critical, and the test coverage is high.\n" + none,
		"Critical: none\nHigh: 0\n" + none, "### Critical\nNone found.\n\n**High:** none\n" + none,
		`{"findings": [], "confidence": "high", "summary": "No critical, high, or medium issues (critical: 0, high: 0). Confidence: high."}`,
		`{"findings": [], "summary": "It is **important** that a[high] is read (non-blocking). Major parts are sound; high-level tests pass."}`,
		`{"model": "m", "effort": "high"}` + "\n[WARNING] slow\n" + none,
		`{"severity": "INFO", "message": "Loaded the model."}` + none,
		"Critical: none identified.\nHigh: 0 issues\nBlocking: no\n" + none, "### Critical\nNo critical issues found.\n" + none,
		"| High | 0 |\n" + none, "Critical: 0 | High: 0\n" + none,
		"It strips `<think>` tags.\n" + none,
	} {
		_, err := findingsForm.Read(text, asked+"<think>")
		assert.NoError(t, err, text)
	}
}

func TestAMisplacedFieldNeverTakesItsDefault(t *testing.T) {
	form := Form{Kind: Fields, Fields: []schema.Field{{Name: schema.Name{Value: "blocking"}, Type: schema.KindBool, Default: false}}}
	for _, text := range []string{
		`{"text": "Unsafe", "blocking": true}`, `{"text": "Unsafe", "fields": {"Blocking": true}}`, `{"text": "Unsafe", "fields": {"is_blocking": true}}`,
		`{"text": "Unsafe", "fields": {"blocking": null, "is_blocking": true}}`, `{"text": "Unsafe"} {"blocking": True}`,
		`{"text":"your answer, in Markdown","fields":{"blocking":false}}`,
		`{"text": "Unsafe"} {"blocking": true}`, `{"text": "Unsafe", "blocking": true, "fields": {"blocking": false}}`,
		`{"text": "Unsafe", "fields": {"blocking": false}, "findings": [{"title": "RCE", "severity": "critical"}]}`,
	} {
		_, err := form.Read(text, "")
		assert.Error(t, err, text)
	}
	reply, err := form.Read(`{"text": "Safe"}`, "")
	require.NoError(t, err)
	assert.Equal(t, false, reply.Fields[0].Value)
}

func TestReasoningThatStartsInALineIsNoAnswer(t *testing.T) {
	_, err := findingsForm.Read("Okay. <think>maybe "+none, asked)
	assert.ErrorIs(t, err, errUnclear)
}

func TestALongTitleIsKeptInTheDetail(t *testing.T) {
	title := strings.Repeat("word ", 70) + "end"
	reply, err := findingsForm.Read(`{"findings": [{"title": "`+title+`", "severity": "low", "detail": "More."}]}`, "")
	require.NoError(t, err)
	assert.Equal(t, title+"\n\nMore.", reply.Findings[0].Detail)
}

func TestAChoiceThatMayBeEmptyIsNotForced(t *testing.T) {
	form := Form{Kind: Fields, Fields: []schema.Field{{Name: schema.Name{Value: "escalate"}, Type: schema.KindString, Enum: []string{"legal"}, Default: ""}}}
	assert.NotContains(t, string(form.Schema()), "enum")
	assert.Contains(t, form.Instructions(), "one of legal, or empty")
}
