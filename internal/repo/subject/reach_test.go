package subject_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

// outcome lists a subject's files, its skips, its words and the notes, or gives the refusal.
func outcome(t *testing.T, r *gittest.Repo, req subject.Request) string {
	t.Helper()
	s, notes, err := subject.Resolve(t.Context(), request(t, r, req))
	if err != nil {
		return "refused: " + err.Error()
	}
	var got []string
	for _, f := range s.Files {
		got = append(got, f.Path)
	}
	for _, skip := range s.Skipped {
		got = append(got, skip.Path+map[bool]string{true: " gap", false: " skipped"}[skip.Gap])
	}
	return strings.Join(got, ", ") + "; " + s.Text + "; " + strings.Join(notes, " ")
}

func TestAnArgumentInDoubtHidesNothing(t *testing.T) {
	r := started(t)
	for _, name := range []string{"I/O", "api/a", "db/b", "is it safe", "speed"} {
		r.Write(name, "new\n")
	}
	r.Git("add", ".")
	r.Git("branch", "security")
	r.Write("build/out", "ignored\n")
	const all = "^I/O, api/a, db/b, is it safe, speed; "
	for line, want := range map[string]string{
		"plna.md|error handling":                  "^refused: plna.md: no such file",
		"compare|src/a.go|with|Node.js":           "^src/a.go; compare",
		"error|handling|-":                        "^a.go; error handling;",
		"main|error handling":                     "^refused: main: a revision",
		"HEAD|speedy":                             "^refused: HEAD: a revision",
		"src|main|loop":                           "^src/a.go; main loop;",
		"error|handling|src":                      `src is taken for a word.*\./`,
		"staged|security":                         "^refused: security: a revision.*quoted sentence",
		"staged|build":                            all + "build;",
		"staged|review|changes|to|api|and|db":     all,
		"staged|trusted|look|for|I/O|errors":      all,
		"staged|trusted|look|in|./I/O|for|errors": "^I/O;",
		"trusted|is it safe":                      `^refused: .*\./`,
		"trusted|./is it safe":                    "^is it safe; ;",
		"trusted|src|speed":                       "^speed, src/a.go; speed;",
	} {
		req := piped("--- a/a.go\n+++ b/a.go\n" + edit)
		rest, staged := strings.CutPrefix(line, "staged|")
		rest, trusted := strings.CutPrefix(rest, "trusted|")
		if req.Args, req.Staged = strings.Split(rest, "|"), staged; trusted {
			req.Trusted = fstest.MapFS{"src/a.go": {}}
		}
		assert.Regexp(t, want, outcome(t, r, req), line)
	}
}

func TestAPathThatTheUserDidNotChooseReachesNoFurtherThanAText(t *testing.T) {
	r, outside := started(t), gittest.Folder(t)
	outside.Write("key", "private\n")
	r.Write("secrets/prod.yaml", "private\n")
	r.Write(".env", "private\n")
	for name, target := range map[string]string{"notes.txt": "secrets/prod.yaml", "plan.md": ".env", "docs": outside.Dir, "code": "secrets", "fair": "src"} {
		r.Link(name, target)
	}
	r.Commit("Links")
	r.Link("mine", outside.Dir)
	for _, nested := range []string{"build", "lib"} {
		r.Git("init", "--quiet", nested)
		r.Write(nested+"/key", "private\n")
	}
	for name, want := range map[string]string{
		"build": "^refused", "notes.txt": "^refused.*excluded", "lib/key": "^refused.*another git", "secrets": "^secrets/prod.yaml skipped", "src": "^src/a.go;",
	} {
		assert.Regexp(t, want, outcome(t, r, subject.Request{Given: &subject.Given{Paths: []string{name}}, Rules: excluding("secrets")}), name)
	}
	for name, want := range map[string]string{
		"plan.md": "^refused.*ignored", "docs": "^refused.*leads out", "docs/key": "^refused.*leads out", "code": "^refused.*excluded", "fair": "^src/a.go;", "mine": "^refused.*leads out",
	} {
		assert.Regexp(t, want, outcome(t, r, subject.Request{Args: []string{name}, Rules: excluding("secrets")}), name)
	}
}

func TestAFolderIsWhatTheDiskHoldsNow(t *testing.T) {
	r := started(t)
	for _, name := range []string{"linked/conf/app.yml", "sparse/far.go", "filed/config/a.go", "grown/tool", "marked/local.ini"} {
		r.Write(name, "text\n")
	}
	r.Commit("Add")
	r.Git("update-index", "--skip-worktree", "sparse/far.go", "marked/local.ini")
	for _, name := range []string{"linked/conf", "sparse/far.go", "filed/config", "grown/tool"} {
		require.NoError(t, os.RemoveAll(r.Path(name)))
	}
	for _, name := range []string{"linked/build/app.yml", "linked/a", "sparse/near.go", "filed/config", "grown/tool/main.py", "marked/local.ini", "nest/a"} {
		r.Write(name, "local\n")
	}
	r.Link("linked/conf", "build")
	r.Git("init", "--quiet", "nest/lib")
	for name, want := range map[string]string{
		"linked": "linked/a, linked/conf skipped; ; ", "sparse": "sparse/near.go, sparse/far.go gap; ; ", "filed": "filed/config; ; ", "grown": "grown/tool/main.py; ; ",
	} {
		assert.Equal(t, want, outcome(t, r, args(name)), name)
	}
	assert.Equal(t, "local\n", subject.Text(resolve(t, r, args("marked", "marked/local.ini"))))
	assert.Equal(t, []schema.Skip{{Path: "nest/lib", Reason: "excluded by nest/lib/"}}, resolve(t, r, subject.Request{Args: []string{"nest"}, Rules: excluding("nest/lib/")}).Skipped)
}

func TestAFolderThatCannotBeListedIsAGap(t *testing.T) {
	r := started(t)
	require.NoError(t, os.Mkdir(r.Path("src/jobs"), 0))
	if _, err := os.ReadDir(r.Path("src/jobs")); err == nil {
		t.Skip("this user can read any folder")
	}
	assert.Equal(t, "src/a.go, src/jobs gap; ; ", outcome(t, r, args("src")))
}

func TestSavedPatchesAreToldFromFiles(t *testing.T) {
	r := started(t)
	r.Write("cover.patch", mailStart+"About it\n")
	r.Write("one.patch", mailStart+"---\n"+gitEdit)
	r.Write("build/pr.patch", gitEdit)
	r.Write("deploy.sh", "--- a/build/x\n+++ b/build/x\n"+edit)
	for line, want := range map[string]string{
		"cover.patch one.patch": "(?s)^a.go; .*About it", "cover.patch": "^cover.patch;", "build/pr.patch": "^a.go;",
		"build/pr.patch src/a.go": "^src/a.go, build/pr.patch skipped;", "deploy.sh": "^deploy.sh;",
	} {
		assert.Regexp(t, want, outcome(t, r, subject.Request{Args: strings.Fields(line), Rules: excluding("build")}), line)
	}
}

func TestANamedPipeIsWaitedFor(t *testing.T) {
	r := started(t)
	if exec.CommandContext(t.Context(), "mkfifo", r.Path("pipe")).Run() != nil {
		t.Skip("this system has no named pipes")
	}
	time.AfterFunc(200*time.Millisecond, func() { _ = os.WriteFile(r.Path("pipe"), []byte(gitEdit), 0o600) })
	assert.Equal(t, "a.go; ; ", outcome(t, r, args("pipe")))
}

func TestNarrowingGoesWhereTheSystemWould(t *testing.T) {
	r := started(t)
	r.Write("api/a", "a\n")
	r.Write("services/web/w", "w\n")
	r.Write("deep/sub/s", "s\n")
	base := r.Commit("Before")
	r.Git("rm", "--quiet", "-r", "api", "services")
	r.Link("api", "x/../impl")
	r.Link("x", "deep/sub")
	r.Link("services/web", "../src")
	r.Write("deep/impl/b", "b\n")
	r.Write("donn\u00e9es/d", "d\n")
	head := r.Commit("After")
	narrowed := func(from *gittest.Repo, arg string) string {
		return outcome(t, from, subject.Request{Commit: head, Args: []string{arg}})
	}
	assert.Regexp(t, "^api, api/a, deep/impl/b, x;", narrowed(r, "api/"))
	assert.Regexp(t, "^donn\u00e9es/d;", narrowed(r, "donne\u0301es/"))
	t.Chdir(r.Path("services/web"))
	assert.Regexp(t, "^services/web, services/web/w;", narrowed(r.At("src"), "."))
	t.Chdir(r.Dir)
	r.Git("switch", "--quiet", "--detach", base)
	assert.Regexp(t, "^api, api/a, deep/impl/b, x;", narrowed(r, "api/"))
}

func TestAPatchsSecondNameIsInItsArea(t *testing.T) {
	s, err := subject.FromText("--- a/db/012.sql\n+++ b/docs/a.md\n"+edit, schema.SubjectRules{})
	require.NoError(t, err)
	assert.True(t, subject.NewArea(schema.Names{{Value: "db"}}, s).Touches(s))
	assert.Contains(t, subject.Paths(s), "db/012.sql")
	assert.Equal(t, "a.md modified", strings.TrimPrefix(s.Files[0].Path, "docs/")+" "+subject.FromOutput(subject.Text(s), schema.SubjectRules{}).Files[0].Change)
}
