package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestCopiesOfAwkwardlyWrittenSecrets(t *testing.T) {
	value, body := "Q7"+token(1, 22), "M"+token(2, 200)
	for name, text := range map[string]string{
		"compact list":        `{"args":["curl","-u","admin:§","https://h","-U","bob:§b"],"cwd":"/x"}`,
		"end of a list":       `run(["curl", "-u", "admin:§"])` + "\nmysql -p§",
		"quoted YAML list":    "- \"curl\"\n- \"-u\"\n- \"admin:§\"\n- -U\n- bob:§b\n",
		"quoted option":       "curl '-u' 'admin:§' -U bob:§b",
		"quoted in a URL":     "git clone https://bob:'§!'@host/repo\nlogin(\"§!\")",
		"key before a pipe":   "curl h -u §:api_token|jq .\ncurl h -u §a:>out\nClient(§, §a)",
		"before a method":     `run("curl h -u admin:§".split(" "))` + "\nmysql -p§",
		"surrogate pair":      "x://app:§🔑@db\n" + `"§\ud83d\udd11"`,
		"key as a URL user":   "https://§:api_token@host/v9",
		"key and a git ref":   "git+https://§:x-oauth-basic@host/org/repo.git@v1.2",
		"key and no password": "https://§:@host https://§a:X@host",
		"end of a sentence":   "Staging now uses password=§.\nconnect(\"admin\", \"§\")",
		"before a bracket":    "test: [CMD-SHELL, curl h -u admin:§]\nmysql -p§",
		"before a brace":      "{run: curl h -u §:api_token}\nClient(§)",
		"bold":                "**curl h -u admin:§**\nmysql -p§",
		"body and then hash":  "body = \"§" + body + "\"\nsum = \"" + random(1, hexDigits, 40) + "\"\npem = \"" + pemMarker("BEGIN") + `\n" + body`,
		"body unquoted":       "body=§" + body + "\necho " + pemMarker("BEGIN") + "\n" + strings.Repeat("pass\n", 100) + "Signer(\"§" + body + "\")",
	} {
		assert.NotContains(t, New(nil).Text(strings.ReplaceAll(text, "§", value)), value, name)
	}
}

func TestWordsNearASecretAreNotLearned(t *testing.T) {
	full := pemLines(1)[1:4]
	for kept, text := range map[string]string{
		"OAuth2":                   "@@ -8,3 +8,4 @@ OAuth2\n+x\n",
		"/tmp/key":                 "echo " + full[0] + " >> /tmp/key\necho \"" + pemMarker("END") + "\" >> /tmp/key",
		"DEBUG=true":               "@@ -5,9 +5,9 @@\n" + prefixed("+", full) + "+DEBUG=true\n",
		"config/app":               "@@ -5,9 +5,9 @@\n" + prefixed("+", full) + "+dir: config/app\n",
		"api_token":                "https://" + token(1, 32) + ":api_token@host",
		"build-bot":                `curl -u "build-bot":"` + token(1, 9) + `" h`,
		"k8s-svc-deployer":         "curl -u k8s-svc-deployer:'" + token(1, 9) + "' h",
		"if(jwt&&jwt.exp>jwt.iat)": "x://u:if(jwt&&jwt.exp>jwt.iat)" + "@h",
		"my_shop":                  "curl h -u my_shop:my_shop|jq .",
		"our_shop":                 "git+https://our_shop:our_shop@host/repo@v1",
		"MY_API_KEY: x":            "curl -u MY_API_KEY: h",
		"STRIPE_KEY":               "curl -u STRIPE_KEY:api_token h",
		"ACCESS_TOKEN":             `curl -H "Authorization: Bearer ACCESS_TOKEN" h`,
		"Poly1305-AES":             "It has key=Poly1305" + "-AES.",
		"testRSA2048PrivateKey":    "// key = testRSA2048" + "PrivateKey.",
		"deploy-bot":               "curl -u deploy-bot:'&" + token(1, 9) + "' h",
	} {
		s := New(nil)
		s.Text(text)
		assert.Equal(t, kept, s.Text(kept))
	}
	names := "@@ -5,9 +5,9 @@\n" + strings.Repeat("+void shouldReturnUnauthorizedWhenAccessTokenHasExpiredAndRefreshFails() {\n", 3)
	assert.Equal(t, names, New(nil).Text(names))
}

func TestAReindentedKeyIsFound(t *testing.T) {
	s, body := New(nil), pemLines(1)[1:6]
	s.Text("@@ -1,6 +1,6 @@\n " + pemMarker("BEGIN") + "\n" + prefixed("-", body) + prefixed("+  ", body))
	assert.Equal(t, []string{keyKind}, s.Found())
}

func TestAPasswordWithAnEscapedBackslashIsFound(t *testing.T) {
	s := New(nil)
	s.Text(`{"db":"postgres://app:Xk9\\` + token(1, 9) + `@db"}`)
	assert.Equal(t, []string{urlKind}, s.Found())
}

func TestALongKeyIsAwaitedToItsEnd(t *testing.T) {
	assert.True(t, EndsInKey(pemMarker("BEGIN")+"\n"+strings.Repeat(pemLines(1)[1]+"\n", 400)))
}

func TestPercentEncodingMakesNoPasswordLong(t *testing.T) {
	assert.True(t, isGuessable(urlKind, "P%40ssw0rd%21%21"))
}

func TestConstantsAreNotRewritten(t *testing.T) {
	type outcome string
	value := struct {
		Outcome outcome
		Level   string   `enum:"still-fails"`
		Tests   []string `screen:"alone"`
		Text    string
	}{"still-fails", "still-fails", []string{"still-fails", "a-provider-key", githubToken(1)}, "x://u:still-fails@h"}
	New([]string{"a-provider-key"}).Value(&value)
	assert.EqualValues(t, "still-fails", value.Outcome)
	assert.Equal(t, "still-fails", value.Level)
	assert.Equal(t, []string{"still-fails", placeholder(literalKind, "a-provider-key"), placeholder("github-pat", githubToken(1))}, value.Tests)
}

func TestCommitsAndStoredTestsAreNotRewritten(t *testing.T) {
	id, s := random(1, hexDigits, 40), New(nil)
	s.Text("x://u:" + id + "@h")
	change, test := schema.Subject{Base: id, Head: id}, schema.Reproduction{Tests: []schema.TestFile{{Content: id}}}
	memory := schema.Memory{Head: id, Findings: []schema.Remembered{{Head: id}}}
	s.Value(&[]any{&change, &test, &memory})
	assert.Equal(t, []string{id, id}, []string{memory.Head, memory.Findings[0].Head})
	assert.Equal(t, []string{id, id, id}, []string{change.Base, change.Head, test.Tests[0].Content})
}

func TestSpareWords(t *testing.T) {
	for value, isKept := range map[string]bool{
		"isInRole": true, "logInUser": true, "useOAuth": true, "verifyJWT(": true, "if(!verifyJWT(token))": true, "delete_all": true,
		"x509.ParsePKCS1PrivateKey": true, "SQL-injection": true, "still-fails": true, "CVE-2021-44228": true, "htmlspecialchars": true,
		"bcrypt.checkpw": true, "größePrüfen": true, "evil.example.com": true, "plum-horse": true,
		"Xk9!mQ2z": false, "s3cr3t-pw": false, "kXqPzRtWmBvL": false, "xkqzvtrwbnmp": false, "Xk9,Qz7!Vb4": false,
		token(1, 20): false, random(1, hexDigits, 32): false,
	} {
		s := New(nil)
		s.SpareWords()
		assert.NotContains(t, s.Text("x://u:"+value+"@h"), value)
		assert.Equal(t, isKept, s.Text(value) == value, value)
	}
}

func TestASparedWordIsHiddenWhereItStandsAsAValue(t *testing.T) {
	s := New(nil)
	s.SpareWords()
	s.Text("x://u:plum_horse@h")
	for _, text := range []string{
		`login("ann", "plum_horse")`, "pw = 'plum_horse'", "+DB_PW=plum_horse\n", "db --pw=plum_horse -q", "  DB_PW: plum_horse\r\n",
		`"User=ann;Pwd=plum_horse;"`, `{"env": "{\"pw\": \"plum_horse\"}"}`,
		"`PW=plum_horse`", "--set pw=plum_horse,user=app", "<url>db?pw=plum_horse</url>", "(PW=plum_horse)", "Set PW=plum_horse.",
	} {
		assert.NotContains(t, s.Text(text), "plum_horse")
	}
	for _, text := range []string{
		"plum_horse(x)", "x=plum_horse(y)", "x=plum_horse.y", "x=plum_horses", "x = plum_horse", "Rule: plum_horse is banned.", "Report `plum_horse`.",
		"if(x!=plum_horse)", "x==plum_horse||y", "x<=plum_horse?", "(x>=plum_horse)",
	} {
		assert.Equal(t, text, s.Text(text))
	}
}

func TestNearlyAllRandomTokensAreMeaningless(t *testing.T) {
	for _, alphabet := range []string{hexDigits, letters + digits, letters[:26] + digits, letters} {
		missed := map[int]int{}
		for seed := range uint64(1000) {
			for _, length := range []int{16, 32} {
				if !meaningless(random(seed, alphabet, length)) {
					missed[length]++
				}
			}
		}
		assert.Less(t, missed[16], 120, alphabet)
		assert.Less(t, missed[32], 10, alphabet)
	}
}

func TestLearnedGrowsForAValueThatWasAlreadyFound(t *testing.T) {
	s := New(nil)
	s.Text("x://plum_check:plum_check@h")
	before := s.Learned()
	s.Text("x://u:plum_check@h")
	assert.Greater(t, s.Learned(), before)
}
