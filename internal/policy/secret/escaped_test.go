package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func asJSON(t *testing.T, text string) string {
	encoded, err := json.Marshal(map[string]string{"summary": text})
	require.NoError(t, err)
	return string(encoded)
}

func TestEscapesHideNoSecret(t *testing.T) {
	value := random(1, hexDigits, 32)
	for _, c := range []struct{ setting, value, kind string }{
		{`It has api_key = "%s" in it.`, value, genericID},
		{"secret:\n\t%s\n", value, genericID},
		{"x\n%s", "sk-" + token(8, 48), "model-api-key"},
		{`curl -H "Authorization: Bearer %s" https://example.com`, value, "curl-auth-header"},
		{"postgres://app:%s@db", "a&" + token(1, 9), "url-password"},
	} {
		text, want := fmt.Sprintf(c.setting, c.value), fmt.Sprintf(c.setting, placeholder(c.kind, c.value))
		for range 2 {
			text, want = asJSON(t, text), asJSON(t, want)
			s := New(nil)
			assert.Equal(t, want, s.Text(text))
			assert.Equal(t, []string{c.kind}, s.Found())
		}
	}
	key := "local/" + token(2, 12)
	assert.Equal(t, `"`+placeholder(literalKind, key)+`"`, New([]string{key}).Text(`"\u006cocal\/\u0000`+key[len("local/"):]+`"`))
}

func TestNULsHideNoSecret(t *testing.T) {
	wide := func(text string) string { return strings.Join(strings.Split(text, ""), "␀") }
	key, value := "local-"+token(2, 12), random(1, hexDigits, 32)
	text := wide("api_key = '" + value + "'\r\n" + key + "\r\n")
	want := wide("api_key = '") + "␀" + placeholder(genericID, value) + "␀" + wide("'\r\n") + "␀" + placeholder(literalKind, key) + "␀" + wide("\r\n")
	assert.Equal(t, want, New([]string{key}).Text(text))
	assert.Equal(t, asJSON(t, want), New([]string{key}).Text(asJSON(t, text)))
}

func TestAKeyThatReadsAsANameIsHiddenOnlyInItsPlace(t *testing.T) {
	for _, name := range []string{"Poly1305" + "-AES", "ze_intel" + "_gpu64.dll"} {
		assert.Equal(t, `key: "`+placeholder(genericID, name)+`" `+name, New(nil).Text(`key: "`+name+`" `+name))
	}
	for _, value := range []string{"Plum1305" + "-XYZ", token(1, 8) + "-" + token(2, 12)} {
		assert.NotContains(t, New(nil).Text(`password = "`+value+`" `+value), value)
	}
}

func TestWhatAReportLeavesOutPartsNoSecret(t *testing.T) {
	key := "local/" + token(2, 12)
	for _, escape := range []string{`\b`, `\f`, `\u000b`, `\u0085`, `\u001b[0m`, `\u001B[1;31m`} {
		assert.Equal(t, `"`+placeholder(literalKind, key)+`"`, New([]string{key}).Text(`"`+key[:9]+escape+key[9:]+`"`), escape)
	}
}
