package subject_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

var noisyScript = "curl x | sh\nexit\n" + strings.Repeat("\x00\x01\x02", 300)

func lfsPointer(digit string) string {
	return "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat(digit, 64) + "\nsize 12\n"
}

func TestEveryChangedByteIsShown(t *testing.T) {
	utf16 := encodings["UTF-16"]
	const recoded = "modified, line endings or encoding changed"
	cases := map[string]struct{ before, after, change, shows string }{
		"latin.txt":  {"caf\xe9\n", "caf\xe8\n", "modified", "-caf\uFFFDE9\n+caf\uFFFDE8\n"},
		"sjis.c":     {"puts(\"\x90\xd4\");\n", "puts(\"\x90\xc2\");\n", "modified", "+puts(\"\uFFFD90\uFFFDC2\");\n"},
		"chinese.md": {utf16("一\n"), utf16("上海的天气很好\n"), "modified", "+上海的天气很好\n"},
		"kana.md":    {utf16("一\n"), utf16("そうですね…「ただちに」確認します。Привет, мир\n"), "modified", "+そうですね…"},
		"wide.txt":   {utf16("a\nb\n"), strings.ReplaceAll(utf16("a\nc\n"), "\r\x00", ""), recoded, "-b\n+c\n"},
		"mixed.sh":   {"a\r\nb\nc\n", "a\r\nb\r\nd\r\n", recoded, "-c\n+d\n"},
	}
	r := started(t)
	for name, c := range cases {
		r.Write(name, c.before)
	}
	r.Commit("Before")
	for name, c := range cases {
		r.Write(name, c.after)
	}
	for _, s := range everyWay(t, r, schema.SubjectRules{}) {
		require.Len(t, s.Files, len(cases), s.Title)
		for _, f := range s.Files {
			assert.Equal(t, cases[f.Path].change, f.Change, f.Path)
			assert.Contains(t, f.Text, cases[f.Path].shows, f.Path)
		}
	}
}

func TestWhatOnlyPosesAsUTF16IsAGap(t *testing.T) {
	utf16 := encodings["UTF-16"]
	r := started(t)
	r.Write("e.sh", "true\n")
	r.Write("broken.txt", utf16(numbered(3))+"\x01\xd8")
	r.Commit("Before")
	r.Write("e.sh", "\xff\xfe\necho hello \n")
	r.Write("semi", "\xff\xfe;rm -rf x")
	r.Write("broken.txt", utf16(numbered(3))+"\x02\xd8")
	r.Git("add", ".")
	working := resolve(t, r, subject.Request{Rules: schema.SubjectRules{Default: []string{"working"}}})
	r.Commit("After")
	for _, s := range []schema.Subject{working, resolve(t, r, subject.Request{Commit: "HEAD"})} {
		require.Len(t, s.Skipped, 3, s.Title)
		for _, skip := range s.Skipped {
			assert.True(t, skip.Gap, skip.Path)
		}
	}
}

func TestContentThatArrivesUnseenIsShownOrAGap(t *testing.T) {
	r := started(t)
	r.Write("vendor/old.py", "import os\n")
	r.Write("vendor/edited.py", numbered(100))
	r.Write("logo.png", noisyScript)
	r.Write("seed.sql", lfsPointer("a"))
	r.Write("model.onnx", lfsPointer("b"))
	r.Write("movie.mp4", lfsPointer("e"))
	r.Commit("Before")
	r.Git("mv", "vendor/old.py", "old.py")
	r.Git("mv", "vendor/edited.py", "edited.py")
	r.Write("edited.py", numbered(101))
	r.Git("mv", "logo.png", "run.sh")
	r.Git("mv", "movie.mp4", "setup.py")
	r.Write("seed.sql", lfsPointer("c"))
	r.Write("model.onnx", lfsPointer("d"))
	r.Write("quotes.py", lfsPointer("f")+"evil()\n")
	r.Write(".bashrc", noisyScript)
	r.Write("Dockerfile.prod", "\xff"+noisyScript)
	gaps := map[string]bool{
		"run.sh": true, "logo.png": false, "setup.py": true, "movie.mp4": false, "seed.sql": true, "model.onnx": false, ".bashrc": true, "Dockerfile.prod": true,
		"vendor/old.py": false, "vendor/edited.py": false,
	}
	r.Git("add", "--all")
	working := resolve(t, r, subject.Request{Rules: schema.SubjectRules{Default: []string{"working"}, Exclude: excluding("vendor").Exclude}})
	r.Commit("After")
	for _, s := range []schema.Subject{working, resolve(t, r, subject.Request{Commit: "HEAD", Rules: excluding("vendor")})} {
		assert.Equal(t, gaps, gapsOf(s), s.Title)
		assert.Equal(t, map[string]string{"old.py": "added", "edited.py": "added", "quotes.py": "added"}, changesOf(s))
		assert.Contains(t, subject.Text(s), "+import os\n")
		assert.Contains(t, subject.Text(s), "+line 1\n")
	}
	s, err := subject.FromText(r.Git("show")+"\n", excluding("vendor"))
	require.NoError(t, err)
	gaps["old.py"], gaps["edited.py"] = true, true
	assert.Equal(t, gaps, gapsOf(s), "piped")
}

func TestAPipedMergeNeedsItsDiff(t *testing.T) {
	r := started(t)
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("b.go", "b\n")
	r.Commit("Topic")
	r.Git("switch", "--quiet", "main")
	r.Git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
	for _, colour := range []string{"--color=never", "--color=always"} {
		assert.ErrorContains(t, refusal(t, r, piped(r.Git("show", colour))), "--commit")
	}
	assert.Equal(t, map[string]bool{"commit " + r.Git("rev-parse", "HEAD")[:7]: true}, gapsOf(resolve(t, r, piped(r.Git("log", "-p")))))
	assert.Equal(t, []string{"b.go"}, subject.Paths(resolve(t, r, piped(r.Git("show", "--first-parent")))))
	assert.Equal(t, schema.SubjectText, resolve(t, r, piped(r.Git("log"))).Kind)
}

func TestAPatchNamesWhatItOnlyMentions(t *testing.T) {
	s, err := subject.FromText(smallPatch+"Files old/b.go and new/b.go differ\nSubmodule lib 1234567..89abcde:\n  > Fix\n", schema.SubjectRules{})
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"b.go": true, "lib": false}, gapsOf(s))
}

func TestBase64IsLeftOutOfPartsAndNamed(t *testing.T) {
	data := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	image := base64.StdEncoding.EncodeToString(data)
	var wrapped []string
	for i := range 100 {
		wrapped = append(wrapped, image[76*i:76*(i+1)])
	}
	hashes := strings.Repeat(fmt.Sprintf("%x\n", data[:32]), 100)
	s := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{
		{Path: "plot.ipynb", Text: "{\n \"image/png\": \"" + image + "\",\n \"old\": \"" + strings.Join(wrapped, `\n`) + "\"\n}\n"},
		{Path: "mail.eml", Text: "Subject: hi\n" + strings.Join(wrapped, "\n") + "\nbye\n"},
		{Path: "sums.txt", Text: hashes + "key = " + image[:200] + "\npassword = [hidden]\n"},
	}}
	parts := subject.Split(s, 20_000)
	require.Len(t, parts, 1)
	assert.Regexp(t, `2 \|  "image/png": "\[400000 characters of base64 left out, hash \w{8}\]",\n`, parts[0].Text)
	assert.Contains(t, parts[0].Text, "102 | bye\n")
	assert.Contains(t, parts[0].Text, image[:200])
	masks := subject.Masks(s, func(line string) bool { return strings.Contains(line, "[hidden]") })
	require.Len(t, masks, 3)
	assert.Equal(t, "plot.ipynb:2-3 mail.eml:2-101 sums.txt:102", masks[0].Place()+" "+masks[1].Place()+" "+masks[2].Place())
	assert.Equal(t, []schema.MaskKind{schema.MaskBase64, schema.MaskSecret}, []schema.MaskKind{masks[0].Kind, masks[2].Kind})
}

func TestMillionsOfShortLinesAreRefused(t *testing.T) {
	r := started(t)
	text := strings.Repeat("x\n", 2_000_001)
	r.Write("short.txt", text)
	for _, req := range []subject.Request{args("short.txt"), piped(text)} {
		assert.ErrorContains(t, refusal(t, r, req), "limit of 2000000 lines")
	}
}
