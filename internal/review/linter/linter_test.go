package linter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func brief(findings []schema.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s:%d-%d %s %s|%s", f.File, f.Line, f.EndLine, f.Severity, f.Category, f.Title))
	}
	return lines
}

func sarifAt(location, inRun string) string {
	return `{"runs": [{` + inRun + `"results": [{"ruleId": "r", "message": {"text": "m"},
		"locations": [{"physicalLocation": {"artifactLocation": ` + location + `, "region": {"startLine": 2}}}]}]}]}`
}

// The linter runs in web/. TOP stands for the top folder, and OUT for a file outside it.
func TestRead(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"repo/a.js", "repo/top.go", "repo/web/vet", "repo/web/a.js", "repo/web/my é.js", "repo/web/50%20.js", "repo/web/src/b.js", "lib.py", "repo/venv/x.py", "repo/c.js", "repo/src/c.js", "repo/d.js", "repo/src/d.js", "repo/web/e.js", "repo/web/web/e.js", "repo/é.js", "repo/e\u0301.js", "d.js"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(top, name), nil, 0o600))
	}
	require.NoError(t, os.Symlink("a.js", filepath.Join(top, "repo/web/link.js")))
	_ = os.Link(filepath.Join(top, "repo/c.js"), filepath.Join(top, "repo/C.js")) // a disk that ignores case has it already
	fill := strings.NewReplacer("TOP", filepath.ToSlash(top)+"/repo", "OUT", filepath.ToSlash(top)+"/lib.py").Replace
	const inWeb = "web/a.js:2-2 medium r|m"
	for _, c := range []struct {
		name       string
		format     Format
		out        Output
		want, fail string
	}{
		{name: "from dir", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "a.js"}`, "")}, want: inWeb},
		{name: "from the top", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "web/a.js", "uriBaseId": "%SRCROOT%"}`, "")}, want: inWeb},
		{name: "file URI", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "file://TOP/web/my%20%C3%A9.js"}`, "")}, want: "web/my é.js:2-2 medium r|m"},
		{name: "unescaped", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "50%20.js"}`, "")}, want: "web/50%20.js:2-2 medium r|m"},
		{name: "container", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "file:///no/such/web/a.js"}`, "")}, want: inWeb},
		{name: "chain of bases", format: SARIF, want: "web/src/b.js:2-2 medium r|m", out: Output{Stdout: sarifAt(`{"uri": "b.js", "uriBaseId": "S"}`,
			`"originalUriBaseIds": {"S": {"uri": "web/src/", "uriBaseId": "R"}, "R": {"uri": "file://TOP/"}},`)}},
		{name: "base is not dir", format: SARIF, want: "a.js:2-2 medium r|m", out: Output{Stdout: sarifAt(`{"uri": "a.js", "uriBaseId": "R"}`,
			`"originalUriBaseIds": {"R": {"uri": "file://TOP/"}},`)}},
		{name: "artifact", format: SARIF, out: Output{Stdout: sarifAt(`{"index": 0}`, `"artifacts": [{"location": {"uri": "a.js"}}],`)}, want: inWeb},
		{name: "banner and count", format: SARIF, out: Output{Stdout: "> lint\n" + sarifAt(`{"uri": "a.js"}`, "") + "\n1 issues:\n", ExitCode: 1}, want: inWeb},
		{name: "rule's own level and message", format: SARIF, want: ":0-0 high r|x is bad\n:0-0 critical s|m", out: Output{Stdout: `{"runs": [{"tool": {"driver": {"rules": [
			{"id": "r", "defaultConfiguration": {"level": "error"}, "messageStrings": {"a": {"text": "{0} is bad"}}},
			{"id": "s", "properties": {"security-severity": "9.1"}}]}}, "results": [
			{"ruleIndex": 0, "message": {"id": "a", "arguments": ["x"]}}, {"ruleId": "s", "message": {"text": "m"}},
			{"kind": "pass", "message": {"text": "fine"}}, {"suppressions": [{"kind": "inSource"}], "message": {"text": "off"}}]}]}`}},
		{name: "logs around it", format: SARIF, out: Output{Stdout: "{ files: 3 }\n{\"level\": 1}\n" + sarifAt(`{"uri": "a.js"}`, "") + "\n{\"done\": 1}"}, want: inWeb},
		{name: "an error on the way", format: SARIF, fail: "did not finish: no", out: Output{Stdout: sarifAt(`{"uri": "a.js"}`,
			`"invocations": [{"executionSuccessful": true, "toolExecutionNotifications": [{"level": "error", "message": {"text": "no"}}]}],`)}},
		{name: "levels by reference", format: SARIF, want: ":0-0 high r/x|m\n:0-0 high r|m\n:0-0 low r|m\n:0-0 high s|m", out: Output{Stdout: `{"runs": [{
			"tool": {"driver": {"rules": [{"id": "r", "defaultConfiguration": {"level": "error"}}, {"id": "s"}]}},
			"invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"index": 1}, "configuration": {"level": "error"}}]}], "results": [
			{"ruleId": "r/x", "message": {"text": "m"}}, {"rule": {"index": 0}, "message": {"text": "m"}},
			{"ruleId": "r", "kind": "informational", "message": {"text": "m"}}, {"ruleId": "s", "message": {"text": "m"}}]}]}`}},
		{name: "two locations", format: SARIF, want: "top.go:0-0 medium r|m\n" + inWeb,
			out: Output{Stdout: sarifAt(`{"uri": "top.go"}}}, {"physicalLocation": {"artifactLocation": {"uri": "a.js"}`, "")}},
		{name: "a location with no file", format: SARIF, want: inWeb, out: Output{Stdout: sarifAt(`{}}}, {"physicalLocation": {"artifactLocation": {"uri": "a.js"}`, "")}},
		{name: "indented after a banner", format: SARIF, out: Output{Stdout: SARIF.Blank() + "\nweb\n  " + sarifAt(`{"uri": "a.js"}`, "")}, want: inWeb},
		{name: "rules that share an id", format: SARIF, want: ":0-0 high r|{0} for x", out: Output{Stdout: `{"runs": [{"tool": {"driver": {
			"globalMessageStrings": {"a": {"text": "{{0}} for {0}"}}, "rules": [{"id": "r"}, {"id": "r", "defaultConfiguration": {"level": "error"}}]}},
			"results": [{"ruleId": "r", "ruleIndex": 1, "message": {"id": "a", "arguments": ["x"]}}]}]}`}},
		{name: "columns that are placeholders", format: SARIF, want: "web/a.js:2-4 medium r|m", out: Output{
			Stdout: strings.Replace(sarifAt(`{"uri": "a.js"}`, ""), `"startLine": 2`, `"startLine": 2, "startColumn": 1, "endLine": 4, "endColumn": 1`, 1)}},
		{name: "a later byte order mark", format: SARIF, out: Output{Stdout: SARIF.Blank() + "\n\ufeff" + sarifAt(`{"uri": "a.js"}`, "")}, want: inWeb},
		{name: "a log after a progress bar", format: SARIF, out: Output{Stdout: SARIF.Blank() + "\n100%\r" + sarifAt(`{"uri": "a.js"}`, "")}, want: inWeb},
		{name: "a log within a line", format: SARIF, out: Output{Stdout: SARIF.Blank() + "\n100%" + sarifAt(`{"uri": "a.js"}`, "")}, fail: "start a line"},
		{name: "a cut log within a line", format: SARIF, out: Output{Stdout: SARIF.Blank() + "\n" + `100%{"runs": [{`}, fail: "start a line"},
		{name: "an echoed command", format: SARIF, out: Output{Stdout: `lint | jq '{"runs": [.[]]}'` + "\n" + sarifAt(`{"uri": "a.js"}`, "")}, want: inWeb},
		{name: "a log line of another format", format: SARIF, out: Output{Stdout: `got {"diagnostics": []}` + "\n" + sarifAt(`{"uri": "a.js"}`, "")}, want: inWeb},
		{name: "a share", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "file://./no-share/web/a.js"}`, "")}, want: inWeb},
		{name: "clean", format: SARIF, out: Output{Stdout: SARIF.Blank()}},
		{name: "no such file", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "gone.js"}`, "")}, fail: `"gone.js", which is not there`},
		{name: "silent", format: SARIF, fail: "no JSON object"},
		{name: "cut short", format: SARIF, out: Output{Stdout: `{"runs": [{"results": [`}, fail: "broken"},
		{name: "other JSON", format: SARIF, out: Output{Stdout: `{"Issues": []}`}, fail: `no "runs"`},
		{name: "no results", format: SARIF, out: Output{Stdout: `{"runs": [{}]}`}, fail: "did not finish"},
		{name: "unsuccessful", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "a.js"}`, `"invocations": [{"executionSuccessful": false}],`)}, fail: "did not finish"},
		{name: "crash after a clean log", format: SARIF, out: Output{Stdout: SARIF.Blank(), ExitCode: 3}, fail: "no finding"},
		{name: "killed", format: SARIF, out: Output{Stdout: sarifAt(`{"uri": "a.js"}`, ""), ExitCode: 137}, fail: "signal"},

		{name: "rdjson", format: RDJSON, want: "web/a.js:2-3 high r|m\ntop.go:0-0 low |n", out: Output{Stdout: `{"severity": "INFO", "diagnostics": [
			{"message": "m", "severity": 1, "code": {"value": "r"}, "location": {"path": "TOP/web/a.js", "range": {"start": {"line": 2}, "end": {"line": 4, "column": 1}}}},
			{"message": "n", "location": {"path": "../top.go"}}]}`}},
		{name: "rdjson with no list", format: RDJSON, out: Output{Stdout: `{"source": {"name": "x"}}`}},
		{name: "a log line", format: RDJSON, out: Output{Stdout: `{"source": {"file": "main.go"}, "msg": "no config"}`}, fail: `"diagnostics"`},
		{name: "a null list", format: RDJSON, out: Output{Stdout: `{"diagnostics": null}`}},
		{name: "rdjsonl", format: RDJSON, out: Output{Stdout: `{"source": {"name": "x"}, "message": "m"}`}, fail: `"diagnostics"`},
		{name: "SARIF for rdjson", format: RDJSON, out: Output{Stdout: SARIF.Blank()}, fail: `"diagnostics"`},

		{name: "lines", format: Lines, out: Output{Stdout: "a.js:2:5: m (r)\nx = \"a.js:1: b\"\n    ^\n1 issues:\n", ExitCode: 1}, want: inWeb},
		{name: "levels", format: Lines, out: Output{Stdout: "./a.js:1: error: m [r]\nmy é.js:2:1: n [Warning/x/y]\nsrc\\b.js:3:1: note: o"},
			want: "web/a.js:1-1 high r|m\nweb/my é.js:2-2 medium x/y|n\nweb/src/b.js:3-3 low |o"},
		{name: "colour on stderr", format: Lines, out: Output{Stderr: "# shop\n12:30:45: start\nlint: \x1b[1ma.js:2:1\x1b[0m: m (r)\n", ExitCode: 1}, want: inWeb},
		{name: "after a progress bar", format: Lines, out: Output{Stdout: "50%\rmy e\u0301.js:2:\u00a0error: m\r"}, want: "web/my é.js:2-2 high |m"},
		{name: "more levels", format: Lines, want: strings.Repeat("web/a.js:1-1 high |m\n", 4) + "web/a.js:1-1 high E1|m", out: Output{
			Stdout: "ERROR: a.js:1:5: m\na.js:1:1 - error: m\na.js:1:1: error - m\na.js:1:5:1:9: error: m\na.js:1:5: error[E1]: m"}},
		{name: "a rule like a level", format: Lines, out: Output{Stdout: "a.js:3: m [ErrorControl]"}, want: "web/a.js:3-3 medium ErrorControl|m"},
		{name: "URI, and a count for a code", format: Lines, out: Output{Stdout: "file://TOP/web/a.js:2:5: m (r)", ExitCode: 255}, want: inWeb},
		{name: "link", format: Lines, out: Output{Stdout: "link.js:2: m (r)"}, want: inWeb},
		{name: "other case", format: Lines, out: Output{Stdout: "TOP/C.js:2: m"}, want: "c.js:2-2 medium |m"},
		{name: "mount named like a folder", format: Lines, out: Output{Stdout: "/no/src/c.js:2: m"}, want: "c.js:2-2 medium |m"},
		{name: "either changed file", format: Lines, out: Output{Stdout: "/no/src/d.js:2: m"}, fail: "may be"},
		{name: "either, after a label", format: Lines, out: Output{Stdout: "error: /no/src/d.js:2: m"}, fail: "may be"},
		{name: "also outside", format: Lines, out: Output{Stdout: "TOP/../d.js:2: m"}, fail: "may be"},
		{name: "from dir or the top", format: Lines, out: Output{Stdout: "web/e.js:2: m"}, want: "web/e.js:2-2 medium |m"},
		{name: "wrong dir, label", format: Lines, out: Output{Stderr: "warning: b.js:2:5: m"}, fail: "not there"},
		{name: "wrong dir, indent", format: Lines, out: Output{Stderr: "  b.js:2:5 - error: m"}, fail: "not there"},
		{name: "wrong dir, space", format: Lines, out: Output{Stderr: "(my app)/b.js:2:5: m"}, fail: "not there"},
		{name: "level and code", format: Lines, out: Output{Stdout: "a.js:2:5 - error TS2: m\na.js:2 DL3 error: m\na.js:2:5: error:"},
			want: "web/a.js:2-2 high TS2|m\nweb/a.js:2-2 high DL3|m\nweb/a.js:2-2 high |error:"},
		{name: "like a frame", format: Lines, out: Output{Stderr: "a.js:2:5: in 'x', m"}, want: "web/a.js:2-2 medium |in 'x', m"},
		{name: "time and host", format: Lines, out: Output{Stdout: "10:42 Linting\n2030-01-01T10:42:01 go\n", Stderr: "cache.example.com:443 connected"}},
		{name: "tsc on stderr", format: Lines, out: Output{Stderr: "a.js(2,5): warning X: m\n"}, fail: "is not FILE:LINE"},
		{name: "tsc after a finding", format: Lines, out: Output{Stdout: "a.js:1:1: m\na.js(2,5): error X: m\n"}, fail: "is not FILE:LINE"},
		{name: "wrong dir, no extension", format: Lines, out: Output{Stdout: "Dockerfile:3: warning: m\n"}, fail: "not there"},
		{name: "crash in a dependency", format: Lines, out: Output{Stderr: "TOP/venv/x.py:1: Old: m", ExitCode: 1}, fail: "no finding"},
		{name: "a frame in the project", format: Lines, out: Output{Stderr: "TOP/venv/x.py:1: Old: m\na.js:2:in 'load': no", ExitCode: 1}, fail: "is not FILE:LINE"},
		{name: "host on stdout", format: Lines, out: Output{Stdout: "Using cache at cache.example.com:443\n"}},
		{name: "a place after the message", format: Lines, out: Output{Stdout: "m at a.js:2\n"}, fail: "is not FILE:LINE"},
		{name: "stylelint", format: Lines, out: Output{Stdout: "a.js:2:3: m (r) [error]"}, want: "web/a.js:2-2 high r|m"},
		{name: "gcc and clang-tidy", format: Lines, out: Output{Stdout: "a.js:2:3: m [-Werror=x]\na.js:2:3: m [a,-b]"}, want: "web/a.js:2-2 medium -Werror=x|m\nweb/a.js:2-2 medium a,-b|m"},
		{name: "twin with its accents apart", format: Lines, out: Output{Stdout: "TOP/e\u0301.js:2: m"}, want: "e\u0301.js:2-2 medium |m"},
		{name: "a span after a finding", format: Lines, out: Output{Stdout: "a.js:1:1: m\na.js:(10,1)-(12,20): Error: m"}, fail: "is not FILE:LINE"},
		{name: "a message on the next line", format: Lines, out: Output{Stdout: "a.js:1:1: m\na.js:2:5:\n  m"}, fail: "is not FILE:LINE"},
		{name: "stylish on stderr", format: Lines, out: Output{Stderr: "a.js\n  2:5  ⚠  m  r\n"}, fail: "is not FILE:LINE"},
		{name: "JSON on stderr", format: Lines, out: Output{Stderr: `[{"source": "a.js"}]`}, fail: "is not FILE:LINE"},
		{name: "the worst level", format: Lines, out: Output{Stdout: "a.js:2:1: Note: m [Error/r]\na.js:2:1: Note: m (r) [error]\nerror: a.js:2:1: note: m (r)\na.js:2:1: error: m [Warning/r]"},
			want: strings.TrimSpace(strings.Repeat("web/a.js:2-2 high r|m\n", 4))},
		{name: "a level on a later line", format: Lines, out: Output{Stdout: "a.js:2:1: m\nmore [Error/r]"}, want: "web/a.js:2-2 high r|m"},
		{name: "a level of no finding", format: Lines, out: Output{Stdout: "more [Error/r]"}, fail: "is not FILE:LINE"},
		{name: "a level with no colon", format: Lines, out: Output{Stdout: "a.js:2:1: error[r] m\na.js:2 error MD1/r m\na.js:2:1: E: m\na.js:2:1: error strings are m"},
			want: "web/a.js:2-2 high |error[r] m\nweb/a.js:2-2 high |error MD1/r m\nweb/a.js:2-2 high |E: m\nweb/a.js:2-2 medium |error strings are m"},
		{name: "an error with no line", format: Lines, out: Output{Stdout: "a.js:1:1: m\ne.js: error: m"}, fail: "is not FILE:LINE"},
		{name: "a heading", format: Lines, out: Output{Stdout: "a.js: In function 'error':\na.js:2: m (r)"}, want: inWeb},
		{name: "a range", format: Lines, out: Output{Stdout: "a.js:2:5:4:2: m"}, want: "web/a.js:2-4 medium |m"},
		{name: "go vet cannot compile", format: Lines, out: Output{Stderr: "vet: a.js:2:5: m"}, want: "web/a.js:2-2 medium typecheck|m"},
		{name: "go cannot compile an import", format: Lines, out: Output{Stderr: "# shop/lib\n../top.go:4:12: undefined: x\n"}, want: "top.go:4-4 medium typecheck|undefined: x"},
		{name: "go cannot compile a dependency", format: Lines, out: Output{Stderr: "vet: ../../lib.py:4:12: m\n"}, want: ":0-0 medium typecheck|../../lib.py: m"},
		{name: "a heading of other findings", format: Lines, want: "top.go:4-4 medium |m\nweb/a.js:2-2 medium |m",
			out: Output{Stderr: "# shop\n# [shop]\n../top.go:4:1: m\n# web\na.js:2:1: m"}},
		{name: "a place alone", format: Lines, out: Output{Stdout: "a.js:3:5\nError: m"}, fail: "is not FILE:LINE"},
		{name: "Python's place after a finding", format: Lines, out: Output{Stdout: "a.js:1: m\n  File \"e.js\", line 5\n"}, fail: "is not FILE:LINE"},
		{name: "a crash after a finding", format: Lines, out: Output{Stdout: "a.js:1: m\nTraceback (most recent call last):\n"}, fail: "is not FILE:LINE"},
		{name: "go vet's aside", format: Lines, out: Output{Stderr: "vet: a.js:2:5: m (overflows)"}, want: "web/a.js:2-2 medium typecheck|m (overflows)"},
		{name: "oxlint", format: Lines, out: Output{Stdout: "a.js:2:1: m [Error/eslint(no-x)]"}, want: "web/a.js:2-2 high eslint(no-x)|m"},
		{name: "a file named like a label", format: Lines, out: Output{Stdout: "vet:2:1: m"}, want: "web/vet:2-2 medium |m"},
		{name: "no line in a dependency", format: Lines, out: Output{Stderr: "TOP/venv/x.py:0: error: m", ExitCode: 1}, fail: "no finding"},
		{name: "clean lines", format: Lines, out: Output{Stdout: "0 issues.\n"}},
		{name: "stylish", format: Lines, out: Output{Stdout: "TOP/web/a.js\n  2:5  warning  m  r\n"}, fail: "is not FILE:LINE"},
		{name: "tsc", format: Lines, out: Output{Stdout: "a.js(2,5): error TS1: m\n"}, fail: "is not FILE:LINE"},
		{name: "wrong dir", format: Lines, out: Output{Stdout: "b.js:2:5: m\n"}, fail: "not there"},
		{name: "crash", format: Lines, out: Output{Stderr: "OUT:1: Warning: old\npanic: no\n\tTOP/top.go:3 +0x1d\n", ExitCode: 2}, fail: "is not FILE:LINE"},
		{name: "crash outside", format: Lines, out: Output{Stderr: "OUT:1: Warning: old\nfatal: no\n", ExitCode: 2}, fail: "no finding"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.out.Stdout, c.out.Stderr = fill(c.out.Stdout), fill(c.out.Stderr)
			findings, err := Read(c.format, c.out, &Folder{Root: filepath.Join(top, "repo"), Dir: "web", Changed: []string{"c.js", "d.js", "src/d.js", "web/e.js", "e\u0301.js"},
				Ignored: func(path string) bool { return strings.HasPrefix(path, "venv/") }})
			if c.fail != "" {
				require.ErrorContains(t, err, c.fail)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, strings.Join(brief(findings), "\n"))
		})
	}
}

func TestARecipeTestKnowsFolders(t *testing.T) {
	for _, name := range []string{".", "web", "Dockerfile", "app/(my shop)/a.js"} {
		_, err := Read(SARIF, Output{Stdout: sarifAt(`{"uri": "`+name+`"}`, "")}, &Folder{Known: []string{"web/a.js"}})
		require.NoError(t, err, name)
	}
}

func TestARecipeTestTakesNoHostForAFile(t *testing.T) {
	out := Output{Stdout: "Using cache at cache.example.com:443\ncache.example.com:443 connected\n"}
	findings, err := Read(Lines, out, &Folder{Known: []string{"a.js"}})
	require.NoError(t, err)
	assert.Empty(t, findings)
}

func TestANameThatReadsAsAnother(t *testing.T) {
	for _, name := range []string{"a.js:1 x.js", "a.js:1", "a\x01.js", "x\na.js", "a.js:1 x/b.js"} {
		folder := &Folder{Known: []string{"a.js", name}, Changed: []string{name}}
		_, err := Read(Lines, Output{Stdout: "./" + name + ":5:3: error: m", ExitCode: 1}, folder)
		assert.ErrorContains(t, err, "rename", name)
		_, err = Read(Lines, Output{Stdout: "c.js:5:3: error: m", ExitCode: 1}, folder)
		assert.NoError(t, err, name)
	}
}

func TestOddName(t *testing.T) {
	for _, name := range []string{"%61.js", `lib\a.py`, "x: file:a.py", "file:a.js", "a\xff.js", "a\n.js", " a.js"} {
		assert.Equal(t, name, (&Folder{Changed: []string{"a.js", name}}).OddName())
	}
	assert.Empty(t, (&Folder{Changed: []string{"app/(my shop)/[id]/+é.tsx", "100%.md", "at 9\u202fAM.png"}}).OddName())

	findings, err := Read(Lines, Output{Stdout: "file:/a.js:1:1: error: m"}, &Folder{Known: []string{}, Changed: []string{"file:/a.js"}})
	require.NoError(t, err)
	assert.Len(t, findings, 1, "it only seems to be outside the folder")

	_, err = Read(Lines, Output{Stdout: "/lib/x.rb:1: warning: old", ExitCode: 1}, &Folder{Known: []string{}, Changed: []string{"%61.js"}})
	assert.ErrorContains(t, err, "no finding")
}

func TestWarningsNameEveryFile(t *testing.T) {
	const note = `[{"message": {"text": "m"}, "locations": [{}, {"physicalLocation": {"artifactLocation": {"uri": "a.js"}}}, {"physicalLocation": {"artifactLocation": {"uri": "b.js"}}}]}]`
	for _, list := range []string{"toolExecutionNotifications", "toolConfigurationNotifications"} {
		assert.Equal(t, []string{"a.js: b.js: m"}, SARIF.Warnings(`{"runs": [{"invocations": [{"`+list+`": `+note+`}]}]}`), list)
	}
}

func TestAChangedFileWinsAName(t *testing.T) {
	for want, changed := range map[string][]string{"a.js": {"a.js"}, "s/api/a.js": {"a.js", "s/api/a.js"}} {
		folder := &Folder{Dir: "s/api", Known: append([]string{"s/a.js"}, changed...), Changed: changed}
		findings, err := Read(Lines, Output{Stdout: "a.js:7: m"}, folder)
		require.NoError(t, err)
		assert.Equal(t, want, findings[0].File)
	}
}
