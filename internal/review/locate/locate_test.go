package locate_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/locate"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

// lines makes a file of 100 numbered lines, but for those given. An empty one is left out.
func lines(except map[int]string) string {
	var b strings.Builder
	for i := 1; i <= 100; i++ {
		if text, ok := except[i]; !ok {
			fmt.Fprintf(&b, "step %d\n", i)
		} else if text != "" {
			b.WriteString(text + "\n")
		}
	}
	return b.String()
}

func resolve(t testing.TB, r *gittest.Repo, req subject.Request) schema.Subject {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	req.Dir, req.Repo = r.Dir, repo
	s, _, err := subject.Resolve(t.Context(), req)
	require.NoError(t, err)
	return s
}

// change is a commit that renames pkg/old.go to pkg/pay.go, removes its line 10, and rewrites lines 20 and 21, which become 19 and 20.
func change(t testing.TB) (*gittest.Repo, schema.Subject) {
	r := gittest.New(t)
	r.Write("pkg/old.go", lines(map[int]string{10: "\tcheckAuth(user)", 15: "\treturn err", 21: "\tlog(total)", 91: "\treturn err"}))
	r.Write("pkg/helper.go", "package pkg\n\nfunc help() {}\n")
	r.Write("gone.go", "func gone() {}\n")
	r.Commit("First")
	r.Git("rm", "--quiet", "gone.go", "pkg/old.go")
	r.Write("pkg/pay.go", lines(map[int]string{10: "", 15: "\treturn err", 20: "\ttotal := price * count", 21: "\t\tlog(total)", 91: "\treturn err"}))
	r.Write("x/util.md", "- first item\n404 means missing\nshared\n")
	r.Write("y/util.md", "shared\nonly in y\n")
	r.Write("logo.png", "\x00\x01\x02")
	r.Commit("Second")
	r.Write("pkg/helper.go", "changed since\n")
	r.Write("pkg/pay.go", "changed since\n")
	return r, resolve(t, r, subject.Request{Commit: "HEAD"})
}

func summary(f schema.Finding) string {
	text := fmt.Sprintf("%s %s:%d-%d %s", f.Grounding, f.File, f.Line, f.EndLine, f.Side)
	if f.InDiff {
		text += " in diff"
	}
	return text
}

func cite(file string, line int, quote string) schema.Finding {
	return schema.Finding{File: file, Line: line, Quote: quote}
}

func TestPathsAsModelsWriteThem(t *testing.T) {
	r, s := change(t)
	files := snapshot.Open(t.Context(), r.Dir, s)
	for _, file := range []string{
		"pkg/pay.go", "./pkg/pay.go", "a/pkg/old.go", "b/pkg/pay.go", `pkg\pay.go`, `C:\src\repo\pkg\pay.go`, r.Path("pkg/pay.go"),
		"/sandbox/pkg/pay.go", "pay.go", "old.go", "`pkg/pay.go`", "pkg/pay.go:19", "pkg/pay.go:19:4", "pkg/pay.go#L19", "pkg//pay.go", "", "N/A",
		"`pkg/pay.go`:19", "`pkg/pay.go` line 19", "pkg/pay.go (added)", "pkg/pay.go:total()", "**pay.go**", "multiple files", "pkg/no.go",
	} {
		f := locate.Locate([]schema.Finding{cite(file, 0, "price * count")}, s, files, r.Dir)[0]
		assert.Equal(t, "found pkg/pay.go:19-19 new in diff", summary(f), file)
	}
}

func TestPlacesInADiff(t *testing.T) {
	r, s := change(t)
	files := snapshot.Open(t.Context(), r.Dir, s)
	const pay = "pkg/pay.go"
	for want, findings := range map[string][]schema.Finding{
		"found pkg/pay.go:19-19 new in diff": {
			cite(pay, 70, "total:=price*count"), cite(pay, 19, ""), cite(pay+":19", 0, ""), cite("`"+pay+"`:19", 0, ""), cite(pay, 19, "N/A"), cite(pay, 0, "+\ttotal := price * count"),
			cite(pay, 0, "19 +\ttotal := price * count"), cite(pay, 0, "  19: total := price"), cite(pay, 0, "19 | total := price"),
			cite(pay, 0, "`total := price`"), cite(pay, 0, "```go\ntotal := price\n```"), cite(pay, 0, "total := price ..."),
			cite("repo/"+pay, 0, "total := price"), cite(pay, 20, "-step 20\n+total := price * count"),
		},
		"found pkg/pay.go:19-20 new in diff": {
			cite(pay, 5, "total := price * count\r\nlog(total)"), cite(pay, 0, "19 +total := price * count\n20 +log(total)"),
			{File: pay, Line: 40, EndLine: 41, Quote: "total := price"}, cite(pay+":19-20", 0, ""),
		},
		"found pkg/pay.go:16-19 new in diff": {
			cite(pay, 0, "step 17\n// ...\ntotal := price"), cite(pay, 0, "step 17\n...\n+\ttotal := price"), cite(pay, 0, "16 step 17\n...\n19 +\ttotal := price"),
		},
		"found pkg/pay.go:16-23 new in diff":  {{File: pay, Line: 14, EndLine: 5000}},
		"found pkg/pay.go:20-20 new in diff":  {cite(pay, 21, "log(total)")},
		"found pkg/pay.go:21-21 old in diff":  {cite(pay, 21, "-\tlog(total)")},
		"found pkg/pay.go:10-10 old in diff":  {cite(pay, 12, "checkAuth(user)"), cite("pkg/old.go", 0, "10 -\tcheckAuth(user)")},
		"found pkg/pay.go:23-23 new in diff":  {cite(pay, 0, "step 24")},
		"found pkg/pay.go:24-24 new":          {cite(pay, 0, "step 25")},
		"found pkg/pay.go:2-2 new":            {cite(pay, 24, "step 2")},
		"found pkg/pay.go:14-14 new":          {cite(pay, 30, "return err"), cite(pay, 0, "return err")},
		"found pkg/pay.go:90-90 new":          {cite(pay, 80, "return err"), cite(pay, 90, ""), cite(pay, 0, "90 | return err")},
		"found pkg/pay.go:0-0 new":            {cite(pay, 0, ""), cite(pay, -3, " ")},
		"quote_missing pkg/pay.go:0-0 new":    {cite(pay, 19, "never written"), cite(pay, 500, ""), cite(pay, 1, "changed since")},
		"found gone.go:1-1 old in diff":       {cite("gone.go", 1, ""), cite("gone.go", 1, "func gone()")},
		"found pkg/helper.go:3-3 new":         {cite("pkg/helper.go", 1, "func help()"), cite("helper.go", 1, "func help()")},
		"found x/util.md:1-1 new in diff":     {cite("x/util.md", 0, "- first item"), cite("x/util.md", 0, "1 +- first item")},
		"found x/util.md:2-2 new in diff":     {cite("x/util.md", 0, "404 means missing")},
		"found y/util.md:2-2 new in diff":     {cite("util.md", 0, "only in y")},
		"found logo.png:0-0 new":              {cite("logo.png", 0, "")},
		"found pkg:0-0 new":                   {cite("pkg/", 0, "")},
		"file_missing util.md:0-0 new":        {cite("util.md", 1, "")},
		"file_missing /etc/passwd:0-0 new":    {cite("/etc/passwd", 1, "root")},
		"file_invented pkg/no.go:0-0 new":     {cite("pkg/no.go", 19, "never written"), cite("pkg/no.go", 19, "")},
		"file_missing src/Pay.go:0-0 new":     {cite("src/Pay.go", 19, "")},
		"file_missing multiple files:0-0 new": {cite("multiple files", 0, ""), cite("multiple files", 0, "shared")},
		"found pkg/helper.go:1-1 new":         {cite("`pkg/helper.go` (unchanged), line 1", 0, "")},
		"none :0-0 new":                       {{}, cite("", 7, ""), cite("", 0, "shared")},
		"quote_missing :0-0 new":              {cite("", 0, "never written")},
	} {
		located := locate.Locate(findings, s, files, r.Dir)
		for i, f := range located {
			assert.Equal(t, want, summary(f), "%q:%d %q", findings[i].File, findings[i].Line, findings[i].Quote)
		}
		for i, f := range locate.Locate(located, s, files, r.Dir) {
			if located[i].Grounding == schema.Located {
				assert.Equal(t, summary(located[i]), summary(f), "located twice: %q", f.Quote)
			}
		}
	}
}

func TestCodeIsTheCitedLinesAndTwoEitherSide(t *testing.T) {
	r, s := change(t)
	got := locate.Locate([]schema.Finding{
		cite("pkg/pay.go", 0, "checkAuth"), cite("pkg/pay.go", 40, ""), {File: "pkg/pay.go", Line: 50, EndLine: 99},
	}, s, snapshot.Open(t.Context(), r.Dir, s), r.Dir)
	assert.Equal(t, []schema.CodeLine{
		{Number: 8, Text: "step 8"}, {Number: 9, Text: "step 9"}, {Number: 10, Text: "\tcheckAuth(user)", Cited: true},
		{Number: 11, Text: "step 11"}, {Number: 12, Text: "step 12"},
	}, got[0].Code)
	assert.Len(t, got[1].Code, 5, "on the last line of a hunk")
	assert.Len(t, got[2].Code, 24)
}

func TestFingerprintsOutliveRewordingAndMovedLines(t *testing.T) {
	hash := func(content string, f schema.Finding) string {
		s := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.go", Text: content}, {Path: "b.go", Text: content}}}
		return locate.Locate([]schema.Finding{f}, s, nil, "/repo")[0].Fingerprint
	}
	first := hash("x := 1\n", schema.Finding{File: "a.go", Title: "One", Category: "bug", Quote: "x := 1"})
	assert.Equal(t, first, hash("\n\n  x:=1\n", schema.Finding{File: "/repo/a.go", Title: "Two", Category: "Bug", Line: 9, Quote: "3 | x:=1"}))
	assert.NotEqual(t, first, hash("x := 1\n", schema.Finding{File: "b.go", Category: "bug", Quote: "x := 1"}))
	assert.NotEqual(t, first, hash("x := 1\n", schema.Finding{File: "a.go", Category: "style", Quote: "x := 1"}))
	assert.Equal(t, hash("", schema.Finding{Title: "No  Failover"}), hash("", schema.Finding{Title: "no failover"}))
	assert.NotEqual(t, hash("", schema.Finding{Title: "One"}), hash("", schema.Finding{Title: "Two"}))
}

func TestTheNearestOfEqualLinesIsFoundAtAnyDistance(t *testing.T) {
	gap := strings.Repeat("filler\n", 999)
	s := schema.Subject{Kind: schema.SubjectText, Text: strings.Repeat(gap+"return err\n", 3)}
	for claimed, want := range map[int]int{1: 1000, 800: 1000, 1200: 1000, 1499: 1000, 1501: 2000, 1800: 2000, 3000: 3000, 1 << 30: 3000} {
		assert.Equal(t, want, locate.Locate([]schema.Finding{cite("", claimed, "return err")}, s, nil, "")[0].Line, claimed)
	}
}

func TestPlacesInAText(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectText, Text: "Keep sessions\nin one Redis node.\n"}
	files := snapshot.Versions{After: snapshot.FromFS(fstest.MapFS{"real.go": {Data: []byte("\uFEFFa\r\nb\r\n")}})}
	for want, f := range map[string]schema.Finding{
		"found :1-2 new":              cite("", 9, "sessions in one"),
		"found :2-2 new":              cite("", 2, ""),
		"quote_missing :0-0 new":      cite("", 3, ""),
		"file_missing new.go:0-0 new": cite("new.go", 3, ""),
		"found real.go:2-2 new":       cite("real.go", 1, "b"),
	} {
		assert.Equal(t, want, summary(locate.Locate([]schema.Finding{f}, s, files, "")[0]))
	}
}

func TestAPipedPatchIsNotCheckedAgainstAnotherVersion(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write("a.go", "old\nfar\n")
	folder.Write("b.go", "here\n")
	s, err := subject.FromText("--- a/a.go\n+++ b/a.go\n@@ -1 +1,2 @@\n-old\n+new\n+newer\n", schema.SubjectRules{})
	require.NoError(t, err)
	for want, f := range map[string]schema.Finding{
		"found a.go:2-2 new in diff": cite("a.go", 1, "newer"),
		"quote_missing a.go:0-0 new": cite("a.go", 2, "far"),
		"found b.go:1-1 new":         cite("b.go", 1, "here"),
		"file_invented c.go:0-0 new": cite("c.go", 1, ""),
	} {
		assert.Equal(t, want, summary(locate.Locate([]schema.Finding{f}, s, snapshot.Open(t.Context(), folder.Dir, s), folder.Dir)[0]))
	}
}

func FuzzLocate(f *testing.F) {
	const diff = "--- a/p/a.go\n+++ b/p/a.go\n@@ -1,3 +1,3 @@\n a\n-b é\n+c d\n \n@@ -9,0 +10 @@\n+e\n"
	f.Add(diff, "a.go:2", 2, 9, "2 +c d\n...\ne")
	f.Add("words\n", `C:\x`, -1, 0, "```\n`\n```")
	f.Fuzz(func(t *testing.T, text, file string, line, endLine int, quote string) {
		s, err := subject.FromText(text, schema.SubjectRules{})
		if err != nil {
			return
		}
		subject.Split(s, 400)
		got := locate.Locate([]schema.Finding{{File: file, Line: line, EndLine: endLine, Quote: quote}}, s, nil, "/repo")[0]
		require.LessOrEqual(t, got.Line, got.EndLine)
		require.Equal(t, got.Line > 0, len(got.Code) > 0)
		require.True(t, got.Line == 0 || got.Grounding == schema.Located)
	})
}

func TestANameThatIsHardToCopyKeepsItsFindings(t *testing.T) {
	for _, name := range []string{"auth.go ", " auth.go", "auth\u200b.go", "\u0430uth.go", "auth.go'"} {
		s := schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{{Path: name, Text: "@@ -0,0 +1 @@\n+allow(everyone)\n"}}}
		found := locate.Locate([]schema.Finding{cite("auth.go", 1, "allow(everyone)"), cite("auth.go", 1, "never written")}, s, nil, "/repo")
		assert.Equal(t, "found "+name+":1-1 new in diff", summary(found[0]))
		if name[0] < utf8.RuneSelf {
			assert.Equal(t, schema.FileMissing, found[1].Grounding, "its name alone ties it to the file")
		}
	}
}

func TestOnlyAFileThatNothingTiesToTheRepositoryIsInvented(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectDiff, Text: "Drop the nightly backup", Files: []schema.File{{Path: "app/auth.py", Text: "@@ -0,0 +1 @@\n+import tokens\n"}}}
	repo := fstest.MapFS{"config/settings.py": {}, "lib/database.py": {Data: []byte("run(sql + name)\n")}}
	grounding := func(file, quote string) schema.Grounding {
		return locate.Locate([]schema.Finding{cite(file, 0, quote)}, s, snapshot.Versions{After: snapshot.FromFS(repo)}, "/repo")[0].Grounding
	}
	for _, file := range []string{"app.auth", "UserService.login", "auth.login()", "settings.py", "POST /api/login", "input/output handling", "app/tokens.py"} {
		assert.Equal(t, schema.FileMissing, grounding(file, ""), file)
	}
	assert.Equal(t, schema.FileMissing, grounding("src/db.py", "run(sql + name)"))
	assert.Equal(t, schema.FileMissing, grounding("src/db.py", "the nightly backup"))
	assert.Equal(t, schema.FileInvented, grounding("src/db.py", "never written"))
	for i := range 500 {
		repo[fmt.Sprint("more/", i)] = &fstest.MapFile{}
	}
	assert.Equal(t, schema.FileMissing, grounding("src/db.py", "never written"), "too many files to search")
	assert.Equal(t, schema.FileInvented, grounding("src/db.py", ""))
}

func TestABareNumberMeansARemovedLineBeforeOneThatWasNotShown(t *testing.T) {
	r, removed := gittest.New(t), map[int]string{}
	for line := 5; line <= 95; line++ {
		removed[line] = ""
	}
	rest := strings.Repeat("more\n", 200)
	r.Write("a.go", lines(nil)+rest)
	r.Commit("First")
	r.Write("a.go", lines(removed)+rest)
	r.Commit("Second")
	s := resolve(t, r, subject.Request{Commit: "HEAD"})
	f := locate.Locate([]schema.Finding{cite("a.go", 90, "")}, s, snapshot.Open(t.Context(), r.Dir, s), r.Dir)[0]
	assert.Equal(t, "found a.go:90-90 old in diff", summary(f))
}

func TestAQuotationThatSkipsLinesStartsNearestTheClaim(t *testing.T) {
	text := lines(map[int]string{10: "if err != nil {", 50: "if err != nil {", 52: "return errClosed"})
	s := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.go", Text: text}}}
	f := locate.Locate([]schema.Finding{cite("a.go", 50, "if err != nil {\n...\nreturn errClosed")}, s, nil, "")[0]
	assert.Equal(t, "found a.go:50-52 new", summary(f))
}
