package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCopyOfASecretIsLeft(t *testing.T) {
	value, hidden := "Q7"+token(1, 22), placeholder(literalKind, "a key")
	for name, text := range map[string]string{
		"inside a wider secret":   "https://app:hunter2@host/v1?api_key=§&email=a@b.com\nClient(§)",
		"coloured":                "postgres://app:\x1b[1m§\x1b[0m@db\nmysql -p§",
		"placeholder in a URL":    "https://app:§@host/?key=" + hidden + "&to=a@b.com\nmysql -p§",
		"placeholder for a user":  "curl -u " + hidden + ":§ h\nmysql -p§",
		"before the markers":      "body = \"M§§§\"\npem = \"" + pemMarker("BEGIN") + `\n" + body + "\n` + pemMarker("END"),
		"after the markers":       pemMarker("BEGIN") + "\n" + pemMarker("END") + "\nbody = \"M§§§\"",
		"last line before markup": strings.Join(pemLines(1)[:11], "&#10;") + "&#10;§&#10;" + pemMarker("END"),
		"last line redirected":    "echo " + strings.Join(pemLines(1)[:11], " >> k\necho ") + " >> k\necho § >> k\necho " + pemMarker("END"),
		"image with a digest":     "docker://ci:§@registry.example.com/app@sha256:" + random(1, hexDigits, 64),
		"escaped quote":           `curl -u "admin:Xk9\"§" h`,
		"apostrophe":              `curl -u 'admin:Xk9'\''§' h`,
		"quote within":            `curl -u admin:Xk9'!'§ -u $USER':§a' -u $'admin:§b' -u admin:'Xk9!'§c h`,
		"domain":                  `curl -u CORP\robert:§ h`,
		"like a port":             "curl -u admin:2024#§ h",
		"closer":                  "out=$(curl h -u §:api_token)\nClient(§)",
		"pipe":                    "curl h -u admin:§|jq .\nmysql -p§",
		"percent-encoded":         "x://u:%21§%40x@h\nmysql -p!§@x",
		"quoted in pieces":        "curl -u admin:Xk9'!'§ h\nmysql -p'Xk9!§'",
		"double quotes within":    `curl -u admin:Xk9"!"§ -u admin:"Xk9"§a h`,
		"like a template":         `curl -u 'admin:{a}§' -u 'admin:<§b>' -u "admin:${PW:-§c}" h`,
		"a key and a plain word":  "curl -u '!§:secret' h\nLogin('!§:secret')",
		"a sign on the next line": "secret:\n  Xk9=§\n",
		"list":                    "- curl\n  - -u\n  - admin:§\n  - h",
	} {
		got := New(nil).Text(strings.ReplaceAll(text, "§", value))
		assert.NotContains(t, got, value, name)
		assert.Equal(t, got, New(nil).Text(got), name)
	}
	for _, text := range []string{"BASIC_AUTH_PASS=Plum1305" + "-XYZ", `SSH_KEY_PASSPHRASE="Plum1305` + `-XYZ"`, "curl -u 40213305:" + "91305277 h"} {
		assert.NotContains(t, New(nil).Text(text), "1305")
	}
}

func TestCodeBesideALookalikeStays(t *testing.T) {
	block := "@@ -5,9 +5,9 @@\n" + prefixed("+", pemLines(1)[8:12])
	for kept, text := range map[string]string{
		"Report every injection": "# curl -u 'a:Report every injection'",
		"validateUser":           block + "+enabled: true\n+handler: validateUser\n",
		"my_shop":                "x=$(curl h -u my_shop:my_shop)",
		"/tmp/key":               "echo \"$KEY\" >> /tmp/key\necho \"" + pemMarker("END") + "\" >> /tmp/key",
		"support_team":           `"https://example.com\nmailto:support_team@example.com"`,
		"if(!admin)":             "x://u:if(!admin)@h",
		"});}else{":              "curl -u 'u:});}else{' h",
		"auth/login.go":          "x://u:auth/login@h",
		"======":                 "x://u:======@h",
	} {
		s := New(nil)
		s.Text(text)
		assert.Equal(t, kept, s.Text(kept))
	}
	assert.Contains(t, New(nil).Text(block+"+enabled: true\n"), "true")
	for _, text := range []string{
		"@@ -8,3 +8,3 @@ DEBUG=true\n+x\n", "@@ -8,3 +8,3 @@ SYNOPSIS\n+x\n",
		"https://api.example.com/v1/{project}/users:lookup?email=bob@example.com",
		`{"title":"It is passed to curl -u","file":"scripts/deploy.sh"}`, `{"title":"curl -u", "file": "a"}`,
		`cmd = "curl -u " + user + ":" + password + " " + url`, `cmd = "curl -u admin:" + password`,
		`"curl -u deploy-bot:\"$TOKEN\" h"`, "curl -u deploy-bot:`cat pw` h", "curl -u k8s-deployer:$PASSWORD h",
		"API_KEY=\nQX_S3_BUCKVZ_JW=\n", "git+https://oauth2:$TOKEN@gitlab.com/org/repo.git@v1.2",
	} {
		assert.Equal(t, text, New(nil).Text(text))
	}
}

func TestValueHidesALateSecretThatHoldsAnEarlyOne(t *testing.T) {
	short := token(1, 10)
	long := short + "-" + token(2, 8)
	texts := []string{"x://u:" + short + "@dev", "login(" + long + ")", "x://u:" + long + "@prod"}
	New(nil).Value(&texts)
	assert.Equal(t, "login("+placeholder(urlKind, long)+")", texts[1])
}

func TestOtherSpellingsIncludeACurlLogin(t *testing.T) {
	assert.Contains(t, New(nil).OtherSpellings("[secret:url-password:12345678]"), "[secret:curl-auth-user:12345678]")
}

func TestAPasswordOfWordsIsHiddenWhereverItStands(t *testing.T) {
	for _, password := range []string{"plum-horse", "Summer2024!", "plum.horse", "hunter2", "Contraseña"} {
		s := New(nil)
		s.Text("x://u:" + password + "@h")
		assert.NotContains(t, s.Text("-p"+password+" or "+password+"(expired)"), password)
	}
}
