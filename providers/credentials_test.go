package providers

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

func TestWhereAPresetsKeyMayGo(t *testing.T) {
	isolate(t)
	t.Setenv("AZURE_OPENAI_API_KEY", "key")
	t.Setenv("OPENAI_API_KEY", "key")
	for entry, want := range map[string]string{
		"azure https://ours.openai.azure.com/openai/v1": "key", "azure https://gateway.example/v1": "key", "azure http://127.0.0.1:1/v1": "key",
		"gw=azure http://lab.example:8080/v1": "", "openai https://api.openai.com:443/v1": "key", "openai https://api.openai.com:8443/v1": "",
	} {
		name, address, _ := strings.Cut(entry, " ")
		assert.Equal(t, want, apiOf(configure(t, name, schema.ProviderConfig{BaseURL: address, Model: "m"})).access.key, entry)
	}
	t.Setenv("OPENAI_API_KEY", "key\nnotes")
	assert.Contains(t, configure(t, "openai", schema.ProviderConfig{}).Missing, "line break")
}

func TestAnAuthorizationHeaderNeedsNoKey(t *testing.T) {
	isolate(t)
	headers := map[string]schema.Header{"authorization": {Text: "Bearer token"}}
	assert.Empty(t, configure(t, "openai", schema.ProviderConfig{Headers: headers}).Missing)
	assert.Empty(t, configure(t, "vertex", schema.ProviderConfig{Headers: headers, Project: "p", Region: "global"}).Missing)
}

func TestNoPartOfAPrintedKeyIsShown(t *testing.T) {
	isolate(t)
	mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Status: 401, Body: `{"error":{"message":"bad platform-SECRET99"}}`}))
	t.Setenv("GITHUB_TOKEN", "SECRET")
	var specs []Spec
	for _, script := range []string{
		"echo platform-SECRET99", "set -x; key=platform-SECRET99; false", "echo platform-SECRET99; echo cannot save platform-SECRET99 >&2; false",
		"set -x; key='{\nplatform-SECRET99\n}'; false", "echo '+script:3> key=platform-SECRET99' >&2; false",
		`w() { printf '\377\376'; printf '%s\000' S E C R E T 9 9; }; w; w >&2; false`,
		"echo $GITHUB_TOKEN >&2; false",
	} {
		specs = append(specs, configure(t, "openai", schema.ProviderConfig{
			BaseURL: mock.URL, APIKeyCommand: []string{"sh", "-c", script}, Headers: map[string]schema.Header{"X-Team": {Text: "platform"}},
		}))
	}
	require.NoError(t, os.Unsetenv("GITHUB_TOKEN"))
	for _, spec := range specs {
		_, err := spec.Provider.Complete(t.Context(), Request{})
		requireFailure(t, NotLoggedIn, err)
		assert.NotContains(t, strings.ReplaceAll(err.Error(), "\x00", ""), "SECRET")
	}
}

func TestWhichWordsOfAHeaderAreSecret(t *testing.T) {
	for header, want := range map[string]int{"X-Team:Auth Platform": 1, "X-Author:Jane Anderson": 1, "X-Gate:Bearer password": 2, "X-Auth:acme password": 2, "X-Gate:acme 9f3c77aa": 2,
		`Authorization:Token token="9f3c77aa"`: 2, "X-Password:acme correcthorse": 2, `x-portkey-metadata:{"environment":"production"}`: 1} {
		name, value, _ := strings.Cut(header, ":")
		assert.Len(t, secretParts(name, value), want, header)
	}
	for _, value := range []string{"session=9f3c77aa; team=a", `Token token="9f3c77aa"`, "a b 9f3c77aa", "Key me:9f3c77aa", "id=7&token=9f3c77aa"} {
		assert.Contains(t, secretParts("Cookie", value), "9f3c77aa")
	}
}

func TestAnAssignedWordOfAHeaderIsSecret(t *testing.T) {
	assert.Contains(t, secretParts("X-Gate", "session=correcthorse"), "correcthorse")
	for _, value := range []string{"correcthorse:team7", "correcthorse; team=a", `{"a":["correcthorse"]}`} {
		assert.Contains(t, secretParts("X-Api-Key", value), "correcthorse", value)
	}
	assert.Contains(t, secretParts("X-Config", `{"a":{"password":"correcthorse"}}`), "correcthorse")
	assert.Len(t, secretParts("X-Config", `{"trace_id":"ci","user_name":"bot"}`), 1)
}

func TestAVariableInAHeaderIsAMistake(t *testing.T) {
	for text, want := range map[string]int{"session=$SESSION": 1, `Token token="${TOKEN}"`: 1, "hash=$2a$10": 0} {
		assert.Len(t, headerMistakes(map[string]schema.Header{"X": {Text: text}}), want, text)
	}
}

func TestANewTokenIsNoNewRoute(t *testing.T) {
	texts := func(token string) []string {
		return headerTexts(schema.ProviderConfig{Headers: map[string]schema.Header{"Authorization": {Text: token}}})
	}
	assert.Equal(t, texts("Bearer a"), texts("Bearer b"))
}

func TestAWebPageRejectsNoTools(t *testing.T) {
	assert.False(t, bodyFailure(500, `<html class="tooltip" itemtype="schema.org">`).mayRejectTools())
	assert.False(t, bodyFailure(404, "model llama3-groq-tool-use of projects/dev-tools was not found").mayRejectTools())
	assert.False(t, bodyFailure(0, `{"error":{"type":"api_error","message":"Internal error\nRequest: tools, input_schema"}}`).mayRejectTools())
}

func TestWhatPrecedesATraceIsShown(t *testing.T) {
	assert.Equal(t, "not signed in", strings.TrimSpace(withoutKeys("not signed in\n+ Get-Token\nmore", "")))
}
