package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const hexDigits = "0123456789abcdef"

// random makes the secrets at run time, so that none is in the repository.
func random(seed uint64, alphabet string, length int) string {
	source := rand.New(rand.NewPCG(seed, 1))
	value := make([]byte, length)
	for i := range value {
		value[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(value)
}

func token(seed uint64, length int) string { return random(seed, letters+digits, length) }

func githubToken(seed uint64) string { return "ghp_" + token(seed, 36) }

func TestKindsAreHiddenWhereverTheyStand(t *testing.T) {
	secrets := map[string]string{
		"github-pat":          githubToken(1),
		"aws-access-token":    "AKIA" + random(2, "ABCDEFGHIJKLMNOPQRSTUVWXYZ", 16),
		"gcp-api-key":         "AIza" + token(3, 35),
		"anthropic-api-key":   "sk-ant-api03-" + token(4, 93) + "AA",
		"openai-api-key":      "sk-proj-" + token(5, 74) + "T3Blbk" + "FJ" + token(6, 74),
		"openrouter-api-key":  "sk-or-v1-" + random(7, hexDigits, 64),
		"model-api-key":       "sk-" + token(8, 48),
		"model-api-token":     "sk-ant-oat01-" + token(14, 25) + "_" + token(15, 25) + "-" + token(16, 25),
		"atlassian-api-token": "ATATT3" + token(17, 186),
		"vault-service-token": "s." + token(13, 24),
		"stripe-access-token": "sk_live_" + token(9, 24),
		"jwt":                 "eyJ" + token(10, 30) + ".eyJ" + token(11, 3000) + "." + token(12, 43),
	}
	settings := []string{
		"%s", "+\tclient := New(\"%s\")\n", "-KEY=%s\r\n", "call(%s, 1)", "Revoke %s.", "https://example.com/?key=%s&x=1",
		"https://%s@example.com/a", "Is **%s** live?", "«%s»",
		"\x1b[32m%s\x1b[0m", `{"quote":"t := \"%s\""}`, `"%s\nword"`, "apiKey = '%s' // gitleaks:allow", "x = \"%s\" # betterleaks:allow", strings.Repeat("é key sk ", 500) + "`%s`",
	}
	for kind, value := range secrets {
		for _, setting := range settings {
			s := New(nil)
			got := s.Text(fmt.Sprintf(setting, value))
			assert.Equal(t, fmt.Sprintf(setting, placeholder(kind, value)), got)
			assert.Equal(t, []string{kind}, s.Found())
			assert.Equal(t, got, s.Text(got))
			assert.Equal(t, got, New(nil).Text(got))
		}
	}
}

func TestAValueIsKnownByItsName(t *testing.T) {
	value := random(1, hexDigits, 32)
	for _, setting := range []string{
		`api_key = "%s"`, `"dbPassword": "%s",`, "export AUTH_TOKEN=%s", "secret:\n  %s\n",
		`token = "%s" // --mount=type=secret,`, "API_KEY=\nDB_PASSWORD=%s\n", "API_KEY=\nQX_TOKEN=%s\n",
		"@@ -0,0 +1,2 @@\n+const apiKey =\n+      \"%s\";\n", "@@ -1,2 +0,0 @@\n-secret:\n-  %s\n",
		"@@ -1,2 +1,2 @@\n secret:\n-  none\n+  %s\n", "\x1b[1mpassword\x1b[0m = \"\x1b[32m%s\x1b[0m\"",
	} {
		assert.Equal(t, fmt.Sprintf(setting, placeholder(genericID, value)), New(nil).Text(fmt.Sprintf(setting, value)))
	}
	command := "curl https://example.com/" + strings.Repeat("path/", 40) + " \\\n  -H \"Authorization: Bearer %s\"\n"
	assert.Equal(t, fmt.Sprintf(command, placeholder("curl-auth-header", value)), New(nil).Text(fmt.Sprintf(command, value)))
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	for _, text := range []string{
		"", ordinaryCode, "key := sha256.Sum256(credentials)", "apiKey = os.Getenv(\"OPENAI_API_KEY\")",
		"token: ${{ secrets.GITHUB_TOKEN }}", "postgres://user:${DB_PASSWORD}@db/app", "redis://:%s@%s:6379",
		"PrivateKey = testRSA2048PrivateKey\n", "case ed25519.PublicKey, ed25519.PrivateKey\n", "read := s.ReadUint16LengthPrefixed\n",
		"@@ -1,2 +0,0 @@\n-API_KEY=\n-QX_TLS_VZ=46587\n", "  API_KEY=\n  QX_TLS_VZ=46587\n",
		"http://localhost:${PORT}/@vite", "http://localhost:%d/@me", "file://C:/Users/a@b", "git+ssh://git@example.com:org/repo.git@v1", "x://u:{pw}@h",
		`{"quote": "` + pemMarker("BEGIN") + `", "file": "src/main/java/com/example/payments/security/signing/PrivateKeyLoader.java"}`,
		"uses: docker://alpine:3.19.1@sha256:" + random(1, hexDigits, 64),
		"jdbc:sqlserver://host:1433;user=me@srv", "mysql://$dbUser:$dbPassword@$host/app", "x://$(USER):$(DB_PW)@h", "x://%(user)s:%(pw)s@h",
		"['http://localhost:8080','me@example.com']", "'mysql://root:'+pw+'@db'", "x://u:$db_pass2@h", "PrivateKey = testEd25519PrivateKey\n", "key = x509.ParsePKCS1PrivateKey\n",
		`{"quote": "` + pemMarker("BEGIN") + `", "file": "internal/policy/secret/privatekey.go", "line": 41, "severity": "high"}`,
		"+String body = readPrivateKeyFromConfigurationFile();\n+body = body.replace(\"" + pemMarker("END") + "\", \"\");\n",
		"https://user:password@example.com", "https://example.com:8080/a@b", "mysql://root:$PW@db",
		"golang.org/x/oauth2 v0.35.0 h1:" + token(1, 43) + "=", "the task-runner and risk-assessment-of-the-whole-deployment-plan",
		"const header = \"" + pemMarker("BEGIN") + "\"\nif ok { return }\nconst footer = \"" + pemMarker("END") + "\"",
	} {
		s := New([]string{"", "x", "ollama"})
		assert.Equal(t, text, s.Text(text))
		assert.Empty(t, s.Found())
	}
}

func TestAKnownValueIsHiddenFromThenOn(t *testing.T) {
	value, key := random(1, hexDigits, 32), "local-"+token(2, 6)
	s := New([]string{key + "\n"})
	hidden := placeholder(genericID, value)
	assert.Equal(t, "x"+hidden+"y, token="+hidden, s.Text("x"+value+"y, token="+value))
	assert.Equal(t, "it says "+hidden, s.Text("it says "+value))
	assert.Equal(t, []string{genericID}, s.Found(), "a key that has not occurred is not found")
	assert.Equal(t, "401: "+placeholder(literalKind, key), s.Text("401: "+key))
	assert.Equal(t, []string{genericID, literalKind}, s.Found())
}

func TestOverlappingKeysLeaveNothing(t *testing.T) {
	whole := token(1, 30)
	assert.Regexp(t, `^\[secret:provider-key:\w{8}\]$`, New([]string{whole[:20], whole[10:]}).Text(whole))
}

func TestAKeyInsideAPlaceholderIsLeftAlone(t *testing.T) {
	s := New([]string{"github-pat"})
	assert.Equal(t, placeholder("github-pat", githubToken(1)), s.Text(githubToken(1)))
}

func TestPasswordsInURLs(t *testing.T) {
	url := func(password string) string { return "postgres://app:" + password + "@db:5432/app" }
	password := "p@" + token(1, 8)
	s := New(nil)
	assert.Equal(t, url(placeholder("url-password", password)), s.Text(url(password)))
	assert.NotContains(t, s.Text("login with "+password), password)
	assert.Equal(t, url(placeholder("url-password", "postgres")), s.Text(url("postgres")), "a word is hidden in its place only")
}

func TestNothingOfASecretIsLeft(t *testing.T) {
	const url = "postgres://app:%s@db/app"
	for _, c := range []struct{ setting, value string }{
		{url, "Xk9(2mQ,v'L7)"}, {url, "$uperman99"}, {url, "$8f3k29dj4m1x"}, {url, token(1, 2000)},
		{"postgres://${DB_USER:-app}:%s@db", token(1, 11)}, {"mysql://{{ user }}:%s@db", token(1, 11)},
		{url, "Xk9#2m?Q|[ä"}, {url, token(1, 9) + "/" + token(2, 9)}, {"jdbc:postgresql://db/app?password=%s&ssl=true", token(1, 20)},
		{"@@ -1,2 +1,3 @@\n const apiKey =\n+  // rotate yearly\n   \"%s\";\n", random(1, hexDigits, 32)},
		{"curl -d '" + strings.Repeat("a b ", 400) + "' -u %s\n", "admin:" + token(1, 9)},
		{"curl https://a \\\n  -u %s\ncurl https://b \\\n  -u \"$USER:$PASS\"\n", "admin:" + token(1, 9)},
		{"curl -u %s https://a", token(1, 20) + ":x-oauth-basic"},
		{url + "\nPOSTGRES_PASSWORD: %[1]s", "kXqPzRtWmBvL"},
		{`<add key="ClearTextPassword" value="%s" />`, token(1, 52) + "!#" + token(2, 30)},
		{"vault login %s", "s." + "9Qxkfz3T7Bwmpd2L8N4R6V1Z"}, {"password: %s", "Zq8vN2xLp4" + "MyKey"},
		{"import pyairtable\n" + strings.Repeat("pass\n", 50) + `Api("%s")`, "pat" + token(1, 14) + "." + random(1, hexDigits, 64)},
		{"log in with %s", "ghp_\x1b[m\x1b[K" + token(1, 36)},
	} {
		got := placeholderPattern().ReplaceAllString(New(nil).Text(fmt.Sprintf(c.setting, c.value)), "*")
		assert.Equal(t, fmt.Sprintf(c.setting, "*"), got)
	}
	password := token(1, 10)
	assert.NotContains(t, New(nil).Text("curl -u 'admin:"+password+"' https://example.com\nmysql -p"+password), password)
}

func TestAPasswordThatNamesTheProjectStaysInItsURL(t *testing.T) {
	const text = "postgres://my_shop:%s@db\nmy_shop/views.py"
	assert.Equal(t, fmt.Sprintf(text, placeholder("url-password", "my_shop")), New(nil).Text(fmt.Sprintf(text, "my_shop")))
}

func TestWhichPartOfACurlLoginIsHiddenElsewhere(t *testing.T) {
	key := token(1, 20)
	for login, kept := range map[string]string{key + ":X": "", key + ":api_token": "api_token", "my_shop:my_shop": "my_shop " + key} {
		got := New(nil).Text("curl -u " + login + " https://a\napi_token my_shop " + key)
		assert.Contains(t, got, kept)
		assert.Equal(t, strings.Contains(kept, key), strings.Contains(got, key), login)
	}
}

func TestAShortPasswordCannotBeConfirmedFromALongLogin(t *testing.T) {
	for kind, spell := range map[string]func([]byte) string{
		"curl-auth-user": func(login []byte) string { return string(login) }, "curl-auth-header": base64.StdEncoding.EncodeToString,
	} {
		distinct := map[string]bool{}
		for i := range 2000 {
			distinct[placeholder(kind, spell(fmt.Append(nil, "the-administrator:", i)))] = true
		}
		assert.LessOrEqual(t, len(distinct), 1024, kind)
	}
}

func TestALineNamesItsOwnKind(t *testing.T) {
	value := random(1, hexDigits, 32)
	assert.Equal(t, New(nil).Text("token = "+value), New([]string{value}).Text("token = "+value))
}

func TestPlaceholders(t *testing.T) {
	assert.Equal(t, "[secret:kind:654f2791]", placeholder("kind", "a value of some length"), "fingerprints in ignore files depend on it")
	distinct := map[string]bool{}
	for i := range 20_000 {
		distinct[placeholder("kind", fmt.Sprint("guess", i))] = true
	}
	assert.Len(t, distinct, 1024, "a short value shares its placeholder with many")
}

func TestNilScreen(t *testing.T) {
	var s *Screen
	text := githubToken(1)
	s.Value(&text)
	assert.Equal(t, githubToken(1), s.Text(text))
	assert.Empty(t, s.Found())
}

func TestValue(t *testing.T) {
	type name string
	type inner struct{ Name name }
	type outer struct {
		inner
		Early   string
		Pointer *inner
		Nothing *inner
		List    []inner
		Map     map[string]any
		Late    string
		private string
	}
	build := func(known, late string) outer {
		return outer{
			inner: inner{name(known)}, Early: late, Pointer: &inner{name(known)}, List: []inner{{name(known)}},
			Map:  map[string]any{known: 1, "nil": nil, "text": known, "deep": []any{map[string]string{"k": known}, inner{name(known)}}},
			Late: "token = " + late, private: githubToken(1),
		}
	}
	late := random(2, hexDigits, 32)
	got := build(githubToken(1), late)
	New(nil).Value(&got)
	assert.Equal(t, build(placeholder("github-pat", githubToken(1)), placeholder(genericID, late)), got)
}

func TestConcurrentUse(t *testing.T) {
	s := New(nil)
	var group sync.WaitGroup
	for i := range uint64(32) {
		group.Go(func() { assert.NotContains(t, s.Text("a "+githubToken(i%8)), "ghp_") })
	}
	group.Wait()
	assert.Len(t, s.Found(), 8)
}

func FuzzText(f *testing.F) {
	f.Add("token = " + random(1, hexDigits, 32) + "\nhttps://a:" + token(2, 9) + "@b " + githubToken(3))
	f.Add("@@ -1,3 +1,3 @@\n" + prefixed("+", pemLines(1)))
	f.Add("@@ -1,3 +1,3 @@\n" + prefixed("-", pemLines(1)[3:]))
	f.Add("curl -u 'a" + token(1, 5) + ":b\nc' [secret:a:12345678]")
	f.Fuzz(func(t *testing.T, text string) {
		s := New([]string{"literal-key"})
		got := s.Text(text)
		require.Equal(t, strings.Count(text, "\n"), strings.Count(got, "\n"))
		require.Equal(t, got, s.Text(got))
	})
}
