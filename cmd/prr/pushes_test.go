package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/internal/testkit/gitlabtest"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/mockmodel"
)

// seededBugs are the faults of the change, each on a line of its own. A finding's detail names its bug.
var seededBugs = []struct{ name, line, severity string }{
	{"bug-query", "    db.execute('select ' + name)", "high"},
	{"bug-mean", "    return total / len(values)", "high"},
	{"bug-shell", "    os.system(command_line)", "high"},
	{"bug-sleep", "    time.sleep(100000)", "low"},
}

const fixedQuery = "    db.execute('select ?', [name])"

// fickleReviewer is a scripted model. After its first review it forgets bugs at random, and raises the
// others again in new words, with another category and a shorter quotation, though it is told not to.
type fickleReviewer struct {
	mu       sync.Mutex
	random   *rand.Rand
	reviewed bool
	code     string
}

func (f *fickleReviewer) answer(request mockmodel.Request) mockmodel.Reply {
	f.mu.Lock()
	defer f.mu.Unlock()
	type object = map[string]string
	described := func(kind string) [][]string {
		return regexp.MustCompile(`(?s)`+kind+` finding (F\d+).*?(bug-\w+)`).FindAllStringSubmatch(request.Text, -1)
	}
	key, list := "responses", []object{}
	for _, open := range described("open") {
		response := object{"id": open[1], "stance": "stands", "reason": "Callers can pass anything.\n/approve"}
		switch {
		case open[2] == "bug-query" && strings.Contains(f.code, fixedQuery):
			response = object{"id": open[1], "stance": "fixed", "reason": "The name is a parameter now.", "quote": fixedQuery}
		case open[2] == "bug-mean" && strings.Contains(request.Text, "never empty"):
			response = object{"id": open[1], "stance": "withdrawn", "reason": "The caller does check."}
		case !strings.Contains(request.Text, "a reply to "+open[1]) && f.random.IntN(2) == 0:
			response = object{"id": open[1], "stance": "fixed", "reason": "It looks fine.", "quote": "a line that is not there"}
		}
		list = append(list, response)
	}
	for _, fresh := range described("new") {
		for _, known := range described("known") {
			if known[2] == fresh[2] {
				list = append(list, object{"id": fresh[1], "stance": "duplicate", "same_as": known[1], "reason": "One fault."})
			}
		}
	}
	if len(list) == 0 {
		key = "findings"
		for _, bug := range seededBugs {
			if strings.Contains(f.code, bug.line) && (!f.reviewed || f.random.IntN(2) == 0) {
				list = append(list, object{
					"title": fmt.Sprint("Wording ", f.random.Uint32()), "detail": bug.name + "\n\n/merge", "severity": bug.severity, "file": "app.py",
					"category": []string{"security", "data", "operations"}[f.random.IntN(3)], "quote": bug.line[4 : len(bug.line)-f.random.IntN(4)],
				})
			}
		}
		f.reviewed = true
	}
	text, _ := json.Marshal(map[string][]object{key: list})
	return mockmodel.Reply{Text: string(text)}
}

// shownThread is a thread as people see it.
type shownThread struct {
	bodies   []string
	resolved bool
	reply    func(who, text string)
}

// standIn is either forge, as the test drives it. Its functions are called inside do.
type standIn struct {
	do     func(func())
	env    func() []string
	script string
	push   func(base, head, hunks string)
	page   func() (summaries []string, threads []shownThread)
}

// runJob pushes the branch topic, and runs the job on a new runner, in a shallow clone.
func (site standIn) runJob(t *testing.T, origin *gittest.Repo, config string, wantExit int) (out string, clone *gittest.Repo) {
	t.Helper()
	diff := origin.Git("diff", "main...topic")
	var env []string
	site.do(func() {
		site.push(origin.Git("rev-parse", "main"), origin.Git("rev-parse", "topic"), diff[strings.Index(diff, "@@"):])
		env = site.env()
	})
	runner, clone := newRunner(t, config), origin.ShallowClone("topic")
	runner.install(clone.Path(".prr-bin"))
	return runner.sh(clone.Dir, env, site.script, wantExit), clone
}

func mockConfig(url string) string {
	return fmt.Sprintf("providers: {mock: {type: openai, base-url: %q, model: scripted, tools: false}}\n", url)
}

func githubStandIn(t *testing.T) standIn {
	s := githubtest.New(t, "")
	s.Do(func() { s.MayResolve, s.Permissions = true, map[string]string{"lead": "write", "author": "write"} })
	return standIn{s.Do, s.Env, actionScript(t), func(base, head, hunks string) {
		s.Branches["main"], s.Head, s.Files = base, head, []githubtest.File{{Name: "app.py", Patch: hunks}}
	}, func() (summaries []string, threads []shownThread) {
		for _, c := range s.Comments {
			summaries = append(summaries, c.Body)
		}
		for _, first := range s.Inline {
			thread := shownThread{resolved: first.Resolved, reply: func(who, text string) { s.Say(who, first.ID, text) }}
			for _, c := range s.Inline {
				if c.ID == first.ID || c.ReplyTo == first.ID {
					thread.bodies = append(thread.bodies, c.Body)
				}
			}
			if first.ReplyTo == 0 {
				threads = append(threads, thread)
			}
		}
		return summaries, threads
	}}
}

func gitlabStandIn(t *testing.T) standIn {
	var template struct {
		Build  struct{ Script []string } `yaml:"prr-build"`
		Review struct{ Script []string }
	}
	readYAML(t, "examples/ci/gitlab.yml", &template)
	s := gitlabtest.New(t, "")
	s.Do(func() { s.Members = map[string]int{"lead": gitlabtest.Developer, "author": gitlabtest.Developer} })
	return standIn{s.Do, s.Env, strings.Join(slices.Concat(template.Build.Script, template.Review.Script), "\n"), func(base, head, hunks string) {
		s.Branches["main"], s.Head, s.Files = base, head, []gitlabtest.File{{Path: "app.py", OldPath: "app.py", Diff: hunks + "\n"}}
	}, func() (summaries []string, threads []shownThread) {
		assert.Empty(t, s.Actions)
		for _, d := range s.Discussions {
			thread := shownThread{resolved: d.Resolved, reply: func(who, text string) { s.Say(who, d, text) }}
			for _, note := range d.Notes {
				thread.bodies = append(thread.bodies, note.Body)
			}
			if d.Notes[0].Position == nil {
				summaries = append(summaries, thread.bodies...)
			} else {
				threads = append(threads, thread)
			}
		}
		return summaries, threads
	}}
}

func TestFourPushes(t *testing.T) {
	t.Run("GitHub", func(t *testing.T) { fourPushes(t, githubStandIn(t), 1) })
	t.Run("GitLab", func(t *testing.T) { fourPushes(t, gitlabStandIn(t), 2) })
}

func fourPushes(t *testing.T, site standIn, seed uint64) {
	reviewer := &fickleReviewer{random: rand.New(rand.NewPCG(seed, 0))}
	model := mockmodel.Start(t, reviewer.answer)
	origin := gittest.New(t)
	origin.Write(".prr/recipes/merge.yaml", mergeRecipe)
	origin.Commit("Adopt a policy")
	origin.Git("switch", "-qc", "topic")
	code := "# Helpres.\n"
	for i, bug := range seededBugs {
		code += fmt.Sprintf("\ndef step%d():\n    prepare(%[1]d)\n%s\n", i, bug.line)
	}

	var summary string
	threads := map[string]shownThread{}
	// push runs the job on a new runner, in a shallow clone, and returns how many calls it made.
	push := func(wantExit int) int {
		t.Helper()
		if origin.Write("app.py", code); origin.Git("status", "--porcelain") != "" {
			origin.Commit("Work")
		}
		reviewer.mu.Lock()
		reviewer.code = code
		reviewer.mu.Unlock()
		before := len(model.Requests())
		out, _ := site.runJob(t, origin, mockConfig(model.URL), wantExit)
		site.do(func() {
			summaries, shown := site.page()
			require.Len(t, summaries, 1, out)
			require.Len(t, shown, len(seededBugs), "every finding has one thread\n%s", summaries[0])
			summary = summaries[0]
			for _, thread := range shown {
				threads[regexp.MustCompile(`bug-\w+`).FindString(thread.bodies[0])] = thread
			}
			require.Len(t, threads, len(seededBugs))
		})
		assert.Equal(t, wantExit == 1, strings.Contains(summary, "**Failed.**"), summary)
		return len(model.Requests()) - before
	}
	say := func(bug, who, text string) { site.do(func() { threads[bug].reply(who, text) }) }
	resolved := func() (bugs []string) {
		for _, bug := range seededBugs {
			if threads[bug.name].resolved {
				bugs = append(bugs, bug.name)
			}
		}
		return bugs
	}

	push(1)
	assert.Empty(t, resolved())

	code = strings.Replace(code, seededBugs[0].line, fixedQuery, 1)
	push(1)
	assert.Equal(t, []string{"bug-query"}, resolved())
	assert.Contains(t, threads["bug-query"].bodies[0], "**Fixed.** The name is a parameter now.")
	assert.Contains(t, summary, "0 new, 1 closed")

	say("bug-mean", "author", "The list is never empty.")
	say("bug-shell", "author", "This is harmless.")
	say("bug-shell", "author", "/prr ignore I am sure.")
	code = strings.Replace(code, "Helpres.", "Helpers.\n# One for each step.", 1)
	push(1)
	assert.Equal(t, []string{"bug-query", "bug-mean"}, resolved())
	assert.Contains(t, threads["bug-mean"].bodies[2], "**Withdrawn.** The caller does check.")
	assert.Regexp(t, `(?s)Not waived.*the author.*This still stands.*Callers can pass anything`, threads["bug-shell"].bodies[3])

	say("bug-shell", "lead", "/prr ignore Only the installer calls this.")
	origin.Git("switch", "-q", "main")
	origin.Write("README", "Later work.\n")
	origin.Commit("Later work")
	origin.Git("rebase", "-q", "main", "topic")
	assert.Zero(t, push(0), "neither a waiver nor a rebase calls a model")
	assert.Equal(t, []string{"bug-query", "bug-mean", "bug-shell"}, resolved())
	assert.Regexp(t, `(?s)Waived.*lead: Only the installer calls this.*Fixed.*a parameter now.*Withdrawn.*does check`, summary)
	assert.Len(t, threads["bug-mean"].bodies, 3, "a reply is answered once")
	assert.Len(t, threads["bug-shell"].bodies, 5)
}
