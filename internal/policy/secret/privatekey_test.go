package secret

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pemMarker(word string) string { return dashes + word + " RSA PRIVATE KEY" + dashes }

// pemLines returns the lines of a key: two markers, ten full lines and a short one.
func pemLines(seed uint64) []string {
	lines := []string{pemMarker("BEGIN")}
	for i := range uint64(10) {
		lines = append(lines, "M"+random(seed*100+i, letters+digits+"+/", 63))
	}
	return append(lines, "M"+token(seed, 13)+"==", pemMarker("END"))
}

func prefixed(prefix string, lines []string) string {
	return prefix + strings.Join(lines, "\n"+prefix) + "\n"
}

// withKeyHidden is text with each line of the keys replaced, and nothing else.
func withKeyHidden(text, kind string, keys ...[]string) string {
	for _, key := range keys {
		for _, line := range key[1 : len(key)-1] {
			text = strings.ReplaceAll(text, line, placeholder(kind, line))
		}
	}
	return text
}

func TestPrivateKeyForms(t *testing.T) {
	key := pemLines(1)
	var numbered strings.Builder
	for i, line := range key {
		fmt.Fprintf(&numbered, "%4d +%s\n", 98+i, line)
	}
	for name, text := range map[string]string{
		"plain":     prefixed("", key),
		"added":     "@@ -0,0 +1,13 @@\n" + prefixed("+", key),
		"removed":   "@@ -1,13 +0,0 @@\n" + prefixed("-", key),
		"indented":  "key: |\n" + prefixed("     ", key) + "next: value\n",
		"CRLF":      strings.Join(key, "\r\n"),
		"numbered":  numbered.String(),
		"JSON":      `{"private_key": "` + strings.Join(key, `\n`) + `\n", "id": "someone"}`,
		"one line":  strings.Join(key, " "),
		"code":      "+pem := \"" + strings.Join(key, "\\n\" +\n+\t\"") + "\"\n",
		"builder":   "b.WriteString(\"" + strings.Join(key, "\")\nb.WriteString(\"") + "\")\n",
		"tabs":      `"` + strings.Join(key, `\n\t`) + `"`,
		"coloured":  prefixed("\x1b[32m", key),
		"hyphens":   strings.ReplaceAll(prefixed("-", key), " RSA ", " ML-DSA-65 "),
		"encrypted": key[0] + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: DES-EDE3-CBC,0123456789ABCDEF\n\n" + prefixed("", key[1:]),
	} {
		s := New(nil)
		assert.Equal(t, withKeyHidden(text, "private-key", key), s.Text(text), name)
		assert.Equal(t, []string{"private-key"}, s.Found(), name)
	}
}

func TestEveryHunkOfAPrivateKey(t *testing.T) {
	key := pemLines(1)
	for _, prefix := range []string{"+", "-", " "} {
		for from := range key {
			for to := from + 1; to <= len(key); to++ {
				kind := "private-key"
				if from > 0 && to < len(key) {
					if min(to, len(key)-2)-from < minBlockLines {
						continue
					}
					kind = "possible-private-key"
				}
				// Git may repeat an earlier line in the header.
				for _, header := range []string{"", " " + key[max(0, from-1)], " func TestLoadKey(t *testing.T) {"} {
					if from < 2 && header != "" {
						continue
					}
					text := "+before\n@@ -5,3 +5,3 @@" + header + "\n" + prefixed(prefix, key[from:to]) + "@@ -40 +40 @@\n+after()\n"
					require.Equal(t, withKeyHidden(text, kind, key), New(nil).Text(text))
				}
			}
		}
	}
}

func TestAPrivateKeyWithEscapedSigns(t *testing.T) {
	key := pemLines(1)
	text := `"` + strings.Join(key, `\n`) + `"`
	escaped := strings.NewReplacer("/", `\/`, "+", `\u002B`, "=", `\u003d`).Replace(text)
	assert.Equal(t, withKeyHidden(text, "private-key", key), New(nil).Text(escaped))
	assert.Equal(t, asJSON(t, withKeyHidden(text, "private-key", key)), New(nil).Text(asJSON(t, escaped)))
}

func TestAChangedTailOfAPrivateKey(t *testing.T) {
	old, fresh := pemLines(1), pemLines(2)
	for from := 9; from < 12; from++ {
		text := "@@ -7,6 +7,6 @@\n" + prefixed(" ", old[from-3:from]) + prefixed("-", old[from:12]) + prefixed("+", fresh[from:12]) + " " + old[12] + "\n"
		assert.Equal(t, withKeyHidden(text, "private-key", old, fresh), New(nil).Text(text))
	}
}

func TestAReplacedPrivateKey(t *testing.T) {
	old, fresh := pemLines(1), pemLines(2)
	text := "@@ -1,13 +1,13 @@\n " + old[0] + "\n" + prefixed("-", old[1:12]) + prefixed("+", fresh[1:12]) + " " + old[12] + "\n"
	s := New(nil)
	assert.Equal(t, withKeyHidden(text, "private-key", old, fresh), s.Text(text))
	assert.Equal(t, "It has "+placeholder("private-key", old[4]), s.Text("It has "+old[4]))
}

func TestACertificateIsNoSecret(t *testing.T) {
	lines := pemLines(1)
	lines[0], lines[12] = dashes+"BEGIN CERTIFICATE"+dashes, dashes+"END CERTIFICATE"+dashes
	for _, shown := range [][]string{lines, lines[:6], lines[4:]} {
		text := "@@ -1,9 +1,9 @@\n" + prefixed("+", shown)
		assert.Equal(t, text, New(nil).Text(text))
	}
}

func TestPiecesOfAKeyAmongOtherText(t *testing.T) {
	key := pemLines(1)
	middle := "@@ -5,3 +5,3 @@\n" + prefixed(" ", key[2:6])
	for name, c := range map[string]struct{ kind, text string }{
		"before a certificate": {"possible-private-key", middle + "@@ -40 +40 @@\n " + dashes + "END CERTIFICATE" + dashes + "\n"},
		"full heading":         {"possible-private-key", "@@ -40 +40 @@ " + key[10] + "\n+\treturn nil\n"},
		"short heading":        {"possible-private-key", "@@ -40 +40 @@ " + key[11] + "\n+\treturn nil\n"},
		"escaped":              {"possible-private-key", `{"patch":"` + strings.ReplaceAll(middle, "\n", `\n`) + `"}`},
		"in a log":             {"private-key", prefixed("web | ", key)},
		"quoted end":           {"private-key", "@@ -9 +9 @@ class Keys {\n \"" + key[11] + "\\n\" +\n \"" + key[12] + "\"\n"},
		"before the next file": {"private-key", prefixed(" ", key[:3]) + "diff --git a/x b/x\n"},
	} {
		assert.Equal(t, withKeyHidden(c.text, c.kind, key), New(nil).Text(c.text), name)
	}
}
