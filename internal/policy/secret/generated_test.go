package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const spellings = 2000

func pick[T any](source *rand.Rand, choices ...T) T { return choices[source.IntN(len(choices))] }

// generatedLogin returns a user, and the pieces of a password with the signs that join them.
func generatedLogin(source *rand.Rand, signs ...string) (user, password string, pieces []string) {
	user = pick(source, "app", `CORP\alice`, `CORP\nancy`, "josé", "me@example.com", "k8s-deployer", "${DB_USER:-app}", "$USER", "")
	password = pick(source, "K", "x", "pass", "test", "K@")
	for i := range 1 + source.IntN(3) {
		pieces = append(pieces, "Q7"+token(source.Uint64(), 5))
		if i > 0 {
			password += pick(source, signs...)
		}
		password += pieces[i]
	}
	return user, password, pieces
}

// requireHidden screens a text as it is or inside JSON, and then the same screen's view of elsewhere.
func requireHidden(t *testing.T, source *rand.Rand, text, elsewhere string, pieces []string) {
	t.Helper()
	if source.IntN(4) == 0 {
		text = asJSON(t, text)
	}
	s := New(nil)
	got := s.Text(text)
	require.Equal(t, strings.Count(text, "\n"), strings.Count(got, "\n"))
	got += s.Text(elsewhere)
	for _, piece := range pieces {
		require.NotContains(t, got, piece, text)
	}
}

func TestGeneratedURLs(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 1))
	for range spellings {
		user, password, pieces := generatedLogin(source, append(strings.Split("!#$%&'()*+,-./:;<=>?@[]^_{|}~ä", ""), `\$`, `\!`)...)
		url := pick(source, "postgres", "http", "git+ssh") + "://" + user + ":" + password + "@" + pick(source, "db", "db:5432/app", "[::1]/a?b=c", "h/@scope/x")
		text := fmt.Sprintf(pick(source, "%s", `URL="%s"`, "+\turl: '%s'\r\n", "1,%s,me@example.com", "<a>%s</a>", "See (%s).", "`%s`\nme@example.com"), url)
		requireHidden(t, source, text, "redis-cli -a "+strings.ReplaceAll(password, `\`, ""), pieces)
	}
}

func TestGeneratedCurlLogins(t *testing.T) {
	source := rand.New(rand.NewPCG(2, 1))
	for range spellings {
		user, password, pieces := generatedLogin(source, strings.Split("!#$%&*+,-./:=?@^_~ä", "")...)
		user = strings.Replace(user, `\n`, `\\n`, 1)
		option := pick(source, "-u %s:%s", "-u%s:%s", "-sSu '%s:%s'", `--user "%s:%s"`, "--user=%s:%s", `-u "%s":'%s'`, "-U %s:%s",
			"--proxy-user %s:'%s'", "-u \\\n  %s:%s", `", "-u", "%s:%s"`)
		text := "curl " + strings.Repeat("-H 'A: b' \\\n  ", source.IntN(10)) + fmt.Sprintf(option, user, password) + pick(source, "", " https://h", "\r\n", ")", "; ls")
		requireHidden(t, source, text, "mysql -p"+password, pieces)
	}
}

func TestGeneratedPiecesOfKeys(t *testing.T) {
	source := rand.New(rand.NewPCG(3, 1))
	for range spellings {
		width := pick(source, 64, 70, 76)
		body := base64.StdEncoding.EncodeToString([]byte(token(source.Uint64(), 400+source.IntN(200))))
		body = random(source.Uint64(), letters+digits+"+/", len(body)-2) + body[len(body)-2:]
		lines := append([]string{pemMarker("BEGIN")}, pick(source, nil, []string{""}, []string{"Proc-Type: 4,ENCRYPTED", ""})...)
		first := len(lines)
		for line := range slices.Chunk([]byte(body), width) {
			lines = append(lines, string(line))
		}
		lines = append(lines, pemMarker("END"))
		from := source.IntN(len(lines) - 4)
		to := min(len(lines), max(from, first)+minBlockLines+source.IntN(12))
		form := pick(source, "%s", "    %s", "%s\r", `%s\n\`, `"%s\n" +`, `b.WriteString("%s")`, "web | %s", "# %s", "Jan 5 10:00 host app web INFO main: %s")
		text, shown := "@@ -5,9 +5,9 @@", slices.Clone(lines[max(from, first):min(to, len(lines)-1)])
		if from > first && strings.HasPrefix(form, "%s") {
			text, shown = text+" "+fmt.Sprintf(form, lines[from-1]), append(shown, lines[from-1])
		}
		text += "\n" + pick(source, "", " func load() {\n")
		for _, line := range lines[from:to] {
			text += pick(source, " ", "+", "-") + fmt.Sprintf(form, line) + "\n"
		}
		var pieces []string
		for _, line := range shown {
			if piece := strings.Trim(line, "+="); len(piece) >= 6 && !identifierPattern().MatchString(piece) {
				pieces = append(pieces, piece)
			}
		}
		requireHidden(t, source, text, "", pieces)
	}
}

func TestTheWholeOfASecretIsHidden(t *testing.T) {
	value := random(1, hexDigits, 32) + token(1, 16)
	for _, setting := range []string{
		"jwt: ZXlK" + "aGJHY2lPaU%s\nnext\n", "API_KEY=\nQXZ_JVW_BPM_KEY=\"%s\"\n", "bedrock-api-key-" + "YmVkcm9jay5hbWF6b25hd3MuY29t%s",
		"@@ -40 +40 @@ M%sQRSTUVWXYZ01234\\\n+x\n",
		"@@ -9 +9 @@\n %.22s\n " + pemMarker("END"),
	} {
		assert.NotContains(t, New(nil).Text(fmt.Sprintf(setting, value)), value[:20], setting)
	}
	assert.NotContains(t, New(nil).Text("curl -u k8s-deployer:plum-horse-staple h\nmysql -pplum-horse-staple"), "horse")
}

func TestALoginThatRepeatsANameIsHiddenOnlyThere(t *testing.T) {
	for _, name := range []string{"grafana", "oauth2proxy", "k8s-demo"} {
		login := name + ":" + name
		for _, text := range []string{"x://" + login + "@h", "curl -u " + login + " h"} {
			s := New(nil)
			assert.NotContains(t, s.Text(text), login)
			assert.Equal(t, "chown "+login, s.Text("chown "+login))
		}
	}
}

func TestKeysThatStartAlikeAreCountedApart(t *testing.T) {
	one, other := pemLines(1), pemLines(2)
	other[1] = one[1]
	s := New(nil)
	s.Text(prefixed("", one) + prefixed("", other))
	assert.Len(t, s.Found(), 2)
}

func TestOptionsNearCurlThatAreNoLogins(t *testing.T) {
	for _, rest := range []string{
		`-u "$USER:$PASS"`, "-u $USER:$PASSWORD)", "-u <user>:<password>", "-u me:$(cat file)", `-u "${{ secrets.U }}:${{ secrets.P }}"`,
		"h\ndocker run -u 1000:1000 x", "h\ndocker run -u $(id -u):$(id -g) x", "h\ndate -u +%H:%M:%SZ", "h\nx -url=http://h:80",
	} {
		assert.Equal(t, "curl "+rest, New(nil).Text("curl "+rest))
	}
}
