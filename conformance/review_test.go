//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"example.com/prr/internal/review/reply"
	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

// prr runs the built binary, which must exit with the given code, and returns its standard output.
func prr(r *Rig, code int, args ...string) string {
	r.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := r.Command(os.Getenv("PRR_TEST_BINARY"), args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.Equal(r.t, code, cmd.ProcessState.ExitCode(), "%v\n%s\n%s", err, &stderr, &stdout)
	return stdout.String()
}

func lastResult(r *Rig) (result schema.Result) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(prr(r, 0, "show", "last", "--format", "json")), &result))
	return result
}

// The scripted replies give every key, since claude holds a reply to the schema that prr sent.
const (
	noFailover = `{"title":"No failover","severity":"high","certainty":"certain","replacement":"","detail":"One restart signs everyone out.","fix":"Add a replica.",
		"category":"operations","effort":"low","file":"PLAN.md","line":1,"end_line":0,"quote":"one Redis node"}`
	redteamRuling = `{"summary":"It breaks at the single node.","findings":[],
		"responses":[{"id":"F1","stance":"uphold","same_as":"","severity":"unchanged","reason":"No replica is named."}],
		"fields":{"recommendation":"Ship after adding a replica.","missed":"","risks":["A restart loses all sessions."],"questions":[]}}`
)

// stancesOf returns the stances of a form of reply, as today's prompts list them.
func stancesOf(kind reply.Kind) string {
	return regexp.MustCompile(`"stance": *"[^"]+"`).FindStringSubmatch(reply.Form{Kind: kind}.Instructions())[0]
}

// personaOf returns the first line of a role's persona, as a built-in recipe words it today.
func personaOf(recipe, role string) string {
	text, err := os.ReadFile("../recipes/" + recipe + ".yaml")
	if err != nil {
		panic(err)
	}
	return string(regexp.MustCompile(`(?ms)^  ` + role + `:$.*?persona: \|\s+([^\n]+)`).FindSubmatch(text)[1])
}

// redteamModel tells each turn of redteam by its form of reply, and the attacker by its persona.
func redteamModel(request mockmodel.Request) mockmodel.Reply {
	for _, turn := range [][2]string{
		{stancesOf(reply.Judge), redteamRuling},
		{stancesOf(reply.Close), `{"responses":[{"id":"F1","stance":"yield","reason":"So it does."}]}`},
		{stancesOf(reply.Defend), `{"responses":[{"id":"F1","stance":"defend","reason":"It holds the only copy."}]}`},
		{stancesOf(reply.Challenge), `{"responses":[{"id":"F1","stance":"challenge","same_as":"","severity":"unchanged","reason":"It is only a cache."}],"findings":[]}`},
		{personaOf("redteam", "attacker"), `{"findings":[` + noFailover + `],"summary":"One weak point."}`},
	} {
		if strings.Contains(request.Text, turn[0]) {
			return mockmodel.Reply{Text: turn[1]}
		}
	}
	return mockmodel.Reply{Text: `{"findings":[],"summary":"Nothing to add."}`}
}

func TestRedteamThroughTheRealCLIs(t *testing.T) {
	t.Parallel()
	recipe, err := filepath.Abs("../recipes/redteam.yaml")
	require.NoError(t, err)
	for name, test := range map[string]struct {
		args  []string
		kind  schema.SubjectKind
		seats []string
		calls int
	}{
		"a plan":     {[]string{"PLAN.md"}, schema.SubjectFiles, []string{"codex", "gemini", "claude"}, 4},
		"no subject": {nil, schema.SubjectDiff, []string{"codex", "gemini", "claude"}, 4},
		// The two that take a schema get the forms of reply that they do not meet above.
		"every round": {
			[]string{"PLAN.md", "--rounds", "4", "--attacker", "claude", "--skeptic", "codex", "--judge", "codex"},
			schema.SubjectFiles, []string{"claude", "codex", "codex"}, 6,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := NewRig(t, redteamModel)
			r.Write("repo/PLAN.md", "# Sessions\n\nKeep sessions in one Redis node.\n")
			report := prr(r, 0, append([]string{"run", recipe}, test.args...)...)
			for _, want := range []string{"No failover", "PLAN.md:3", "It is only a cache.", "It breaks at the single node.", "Ship after adding a replica."} {
				assert.Contains(t, report, want)
			}

			result := lastResult(r)
			assert.False(t, result.Degraded, report)
			assert.Equal(t, test.kind, result.Subject.Kind)
			assert.Equal(t, []string{"PLAN.md"}, result.Coverage.Reviewed)
			assert.Equal(t, test.calls, result.Usage.Calls, "no reply needs a repair")
			require.Len(t, result.Findings, 1)
			assert.Equal(t, schema.Survived, result.Findings[0].Status)
			for i, seat := range result.Seats {
				assert.Equal(t, test.seats[i], seat.Provider)
			}
			assertSchemasArrived(r)
			assert.Equal(t, "?? PLAN.md\n", r.Git("status", "--porcelain", "--ignored"))
		})
	}
}

func assertSchemasArrived(r *Rig) {
	for _, request := range r.Mock.Requests() {
		switch {
		case strings.HasSuffix(request.Path, "/responses"):
			assert.True(r.t, gjson.Get(request.Body, "text.format.schema.required").IsArray(), "codex sent no schema")
		case strings.HasSuffix(request.Path, "/messages"):
			assert.Contains(r.t, request.Tools, "StructuredOutput")
			assert.False(r.t, request.AfterTool, "claude found that a reply does not fit the schema")
		}
	}
}

func TestDoctorReadsTheRealCLIs(t *testing.T) {
	t.Parallel()
	r := NewRig(t, mockmodel.Always(scripted))
	assert.Contains(t, prr(r, 1, "doctor"), "codex login", "its key is in the rig's script, where prr cannot see it")

	r.Write("home/.codex/auth.json", `{"auth_mode":"apikey","OPENAI_API_KEY":"mock-key"}`)
	checkup := gjson.Parse(prr(r, 0, "doctor", "--format", "json"))
	for _, cli := range allCLIs {
		check := checkup.Get(`providers.#(name=="` + cli + `")`)
		assert.Regexp(t, `^\d+\.\d+\.\d+$`, check.Get("version").Str, cli)
		assert.Equal(t, filepath.Join(r.Bin, cli), check.Get("location").Str)
		assert.Empty(t, check.Get("fix").Str, cli)
	}
	assert.JSONEq(t, `["codex","gemini","claude"]`, checkup.Get("seats.#.provider").Raw)
	assert.Empty(t, r.Mock.Requests())
}
