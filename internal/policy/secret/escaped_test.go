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

func TestNamesAreNoSecrets(t *testing.T) {
	for _, text := range []string{
		"// a one-time authenticator, Poly1305-AES", `key: "Poly1305-AES"`, `OneapiMgmtName = "ze_intel_gpu64.dll"`, `{"oneapi": "ze_intel_gpu64.dll"}`,
	} {
		assert.Equal(t, text, New(nil).Text(text))
	}
	for _, text := range []string{`password = "Plum1305-XYZ"`, `key = "` + token(1, 8) + "-" + token(2, 12) + `"`} {
		assert.Contains(t, New(nil).Text(text), placeholderStart)
	}
}

func TestAPasswordHidesNoCall(t *testing.T) {
	s, hidden := New(nil), placeholder("url-password", "shutil.rmtree")
	assert.Equal(t, "x://u:"+hidden+"@h", s.Text("x://u:shutil.rmtree@h"))
	assert.Equal(t, "shutil.rmtree(home)", s.Text("shutil.rmtree(home)"))
	assert.Equal(t, "log in with "+hidden, s.Text("log in with shutil.rmtree"))

	s.Text("x://u:.unlink@h x://u:base64.b64decode@h")
	assert.Equal(t, "os.unlink(base64.b64decode(x))", s.Text("os.unlink(base64.b64decode(x))"))

	password := token(1, 12)
	s.Text("x://u:" + password + "@h")
	assert.NotContains(t, s.Text(password+"(expired)"), password)
}

func TestWhatAReportLeavesOutPartsNoSecret(t *testing.T) {
	key := "local/" + token(2, 12)
	for _, escape := range []string{`\b`, `\f`, `\u000b`, `\u0085`, `\u001b[0m`, `\u001B[1;31m`} {
		assert.Equal(t, `"`+placeholder(literalKind, key)+`"`, New([]string{key}).Text(`"`+key[:9]+escape+key[9:]+`"`), escape)
	}
}
