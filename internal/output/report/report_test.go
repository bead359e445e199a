package report

import (
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

var update = flag.Bool("update", false, "rewrite the expected reports")

type format func(io.Writer, *schema.Result, Options) error

// sample is a model-written result of a scripted run.
func sample(t testing.TB) *schema.Result {
	data, err := os.ReadFile("testdata/scripted.json")
	require.NoError(t, err)
	var r schema.Result
	require.NoError(t, json.Unmarshal(data, &r))
	return &r
}

func render(t testing.TB, write format, r *schema.Result, o Options) string {
	var out strings.Builder
	require.NoError(t, write(&out, r, o))
	return out.String()
}

var decoration = regexp.MustCompile("(?s)<head>.*</head>|<script>.*</script>|<[^>]*>|[*`┃]|(?m:^>)")

// eachReading gives check the words of each format that a person reads.
func eachReading(t *testing.T, r *schema.Result, o Options, check func(t *testing.T, words string)) {
	for name, write := range map[string]format{"markdown": Markdown, "terminal": Terminal, "html": HTML} {
		t.Run(name, func(t *testing.T) {
			bare := html.UnescapeString(decoration.ReplaceAllString(render(t, write, r, o), " "))
			check(t, strings.Join(strings.Fields(bare), " "))
		})
	}
}

func TestWholeReports(t *testing.T) {
	for file, write := range map[string]format{"testdata/scripted.md": Markdown, "testdata/scripted.txt": Terminal} {
		got := render(t, write, sample(t), Options{})
		if *update {
			require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
		}
		want, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, string(want), got)
	}
}

func TestNoticesComeFirstAndNeverLookClean(t *testing.T) {
	called := schema.Usage{Calls: 2}
	for first, c := range map[string]struct {
		result schema.Result
		also   string
	}{
		"Incomplete:":  {schema.Result{Outcome: schema.Incomplete, Reason: "no quorum", Usage: called}, "no quorum"},
		"Interrupted:": {schema.Result{Outcome: schema.Interrupted, ID: "r1", Usage: called}, "prr resume r1"},
		"Paused:": {
			schema.Result{Outcome: schema.Paused, ID: "r1", Question: &schema.Question{Step: "go", Text: "Go on?", Choices: []string{"yes", "no"}}},
			"Go on? Choices: yes , no prr resume r1 --answer go=CHOICE",
		},
		"Degraded:": {
			schema.Result{
				Outcome: schema.Passed, Degraded: true, Scripted: true, Usage: called, Seats: []schema.Seat{{Role: "a", Title: "Analyst"}},
				Losses: []schema.Loss{{Step: "opening", Role: "a", Provider: "alpha", Message: "out of quota"}},
			},
			"Analyst (alpha, step opening): out of quota",
		},
		"Nothing was reviewed.": {schema.Result{Outcome: schema.Passed}, "0 calls"},
	} {
		for _, quiet := range []bool{false, true} {
			eachReading(t, &c.result, Options{Quiet: quiet}, func(t *testing.T, words string) {
				assert.True(t, strings.HasPrefix(words, first), words)
				assert.NotContains(t, strings.ToLower(words), "no findings")
				if !quiet {
					assert.Contains(t, words, c.also)
				}
			})
		}
		assert.Contains(t, Comment(&c.result, 30), strings.TrimRight(first, ":"))
	}
}

func TestCleanReview(t *testing.T) {
	r := &schema.Result{Outcome: schema.Passed, Summary: "Sound.", Memory: &schema.Memory{}, Usage: schema.Usage{Calls: 3, Cached: 1}}
	eachReading(t, r, Options{}, func(t *testing.T, words string) {
		assert.Contains(t, words, "Finished. No findings.")
		assert.Contains(t, words, "3 calls · 1 reused from the cache · cost unknown")
		assert.NotRegexp(t, "Findings|Coverage|Warnings|Impact|Openings", words)
	})
}

func TestTurnsAreTheBodyOfAConversation(t *testing.T) {
	r := &schema.Result{Outcome: schema.Passed, Turns: []schema.Turn{{Role: "first", Text: "Use a queue."}, {Role: "second", Text: "Use a log."}}}
	for _, quiet := range []bool{false, true} {
		eachReading(t, r, Options{Quiet: quiet}, func(t *testing.T, words string) {
			assert.Regexp(t, "first.*Use a queue.*second.*Use a log", words)
			assert.NotRegexp(t, "Openings|findings", words)
		})
	}
}

func TestEachThingIsSaidOnceUnlessVerbose(t *testing.T) {
	r := &schema.Result{Outcome: schema.Passed, Summary: "Not yet.", Turns: []schema.Turn{
		{Step: "opening", Role: "ann", Text: "AGAIN in her opening"}, {Step: "notes", Role: "ann", Text: "Release notes"},
	}}
	r.Findings = []schema.Finding{{
		Number: 1, Title: "Worst", Category: "correctness", Severity: schema.High, File: "a.go", Line: 3, RaisedBy: []string{"ann", "bob"},
		Duplicates: []schema.Wording{{Title: "AGAIN as a duplicate", File: "b.go", Line: 9}},
		Thread: []schema.Remark{
			{Role: "bob", Stance: schema.Duplicate, Reason: "AGAIN"}, {Role: "cyd", Stance: schema.Accept, Reason: "AGAIN"},
			{Role: "judge", Stance: schema.Uphold, Reason: "AGAIN"},
		},
	}, {
		Number: 2, Title: "Lesser", Category: "security", Severity: schema.Medium, Certainty: "unsure",
		Thread: []schema.Remark{{Role: "cyd", Stance: schema.Accept, Severity: schema.Low, Reason: "It is rare."}},
	}}
	eachReading(t, r, Options{}, func(t *testing.T, words string) {
		assert.Regexp(t, `Worst.*Also reported at b.go:9 ?. Accepted by cyd. Upheld by judge.*Lesser.*unsure.*rating it low.*It is rare.*Release notes`, words)
		assert.NotContains(t, words, "AGAIN")
	})
	eachReading(t, r, Options{Verbose: true}, func(t *testing.T, words string) {
		assert.Equal(t, 5, strings.Count(words, "AGAIN"))
	})
}

func TestQuiet(t *testing.T) {
	eachReading(t, sample(t), Options{Quiet: true}, func(t *testing.T, words string) {
		assert.Regexp(t, "no model was called.*Gate failed.*A refresh token can be used twice.*Make the rotation atomic", words)
		assert.NotRegexp(t, "Summary|Top risks|gateway|Dropped|Calls", words)
		assert.Contains(t, words, "Not reviewed")
	})
}

func TestOwnReportEndsTheOutput(t *testing.T) {
	const last = "VERDICT: REVISE issues=2 critical=0"
	for _, title := range []string{"", "Verdict"} {
		r := sample(t)
		r.Report = []schema.Passage{{Title: "Agreed", Findings: []string{"F2", "F99"}}, {Title: "Empty"}, {Title: title, Text: "Do not proceed.\n" + last + "\n"}}
		o := Options{Width: 40, Color: true, Exchanges: []schema.Exchange{{Prompt: "p", Reply: "r"}}}
		for _, write := range []format{Markdown, Terminal} {
			assert.True(t, strings.HasSuffix(render(t, write, r, o), "\n"+last+"\n"))
		}
		eachReading(t, r, Options{}, func(t *testing.T, words string) {
			for _, kept := range []string{"no model was called", "Gate failed", "signs the user out", "guessable", "go.sum", "placeholder", "$0.31"} {
				assert.Contains(t, words, kept)
			}
			assert.NotRegexp(t, "Summary|Empty|used twice|also raised", words)
		})
	}
}

func TestExchanges(t *testing.T) {
	o := Options{Exchanges: []schema.Exchange{{CallInfo: schema.CallInfo{Address: "opening/a"}, Prompt: "Review this", Reply: "Fine", Log: "retrying"}}}
	eachReading(t, sample(t), o, func(t *testing.T, words string) {
		assert.Regexp(t, `opening/a.*11 bytes.*Review this.*4 bytes.*Fine.*retrying`, words)
	})
}

func TestCoverageIsAbridgedWithGapsFirst(t *testing.T) {
	r := sample(t)
	for i := range 500 {
		r.Coverage.Skipped = append(r.Coverage.Skipped, schema.Skip{Path: fmt.Sprint("gen", i), Reason: fmt.Sprint("rule ", i%20)})
	}
	r.Coverage.Skipped = append(r.Coverage.Skipped, schema.Skip{Path: "big.go", Reason: "too large", Gap: true})
	eachReading(t, r, Options{}, func(t *testing.T, words string) {
		assert.Regexp(t, `1 file went unread.*Reviewed 4 of 506 files.*big.go.*go.sum.*and 17 more.*250 more;`, words)
	})
}

func TestCommentFitsAndSaysWhatItLeftOut(t *testing.T) {
	r := sample(t)
	whole := Comment(r, 1<<16)
	assert.NotContains(t, whole, "eft out")
	assert.Contains(t, whole, "GETDEL")
	for limit := 0; limit < len(whole); limit += 7 {
		text := Comment(r, limit)
		require.LessOrEqual(t, len(text), limit)
		if limit > 120 {
			require.Regexp(t, `(?s)^\W*Scripted.*Failed.*eft out for size`, text)
		}
	}
	assert.Regexp(t, `(?s)used twice.*\d of 4 findings`, Comment(r, 620))
}

func TestFinding(t *testing.T) {
	r := sample(t)
	assert.Regexp(t, `(?s)^\*\*A refresh token.*Critical.*refresh.go:42-43.*GETDEL.*Judge\*\* upheld.*no model was called`, Finding(r, r.Findings[0]))
}

func TestJSONHasNoNullCollectionsAndLosesNothing(t *testing.T) {
	r := &schema.Result{Summary: "##[error]\u009b\u202e\x1b<é>", Findings: []schema.Finding{{}}, Turns: []schema.Turn{{}}, Outputs: map[string]any{"l": []string(nil)}}
	text := render(t, JSON, r, Options{})
	assert.Equal(t, []string{`"cost": null`, `"since": null`, `"memory": null`, `"question": null`, `"workspace": null`}, regexp.MustCompile(`"\w+": null`).FindAllString(text, -1))
	assert.Contains(t, text, `"##\u005berror]\u009b\u202e\u001b<é>"`)
	var back schema.Result
	require.NoError(t, json.Unmarshal([]byte(text), &back))
	assert.Equal(t, r.Summary, back.Summary)
	assert.Nil(t, r.Dropped, "the result itself must not change")
}

func TestTimelineSkipsLongWaits(t *testing.T) {
	offsets, total := schedule([]schema.CallInfo{
		{Started: "2026-03-02T10:00:00Z", Seconds: 10}, {Started: "2026-03-02T10:00:04Z", Seconds: 2}, {Started: "2026-03-03T09:00:00Z", Seconds: 8},
	})
	assert.Equal(t, []float64{0, 4, 12}, offsets)
	assert.Equal(t, 20.0, total)
}

func TestPassesAreDiffs(t *testing.T) {
	assert.Equal(t, []diffLine{{"same", " ", "a"}, {"removed", "-", "-- b"}, {"added", "+", "@@"}}, diffLines("a\n-- b", "a\n@@\n"))
	assert.Empty(t, diffLines("a", "a\n"))
}

func BenchmarkFormats(b *testing.B) {
	r := sample(b)
	for len(r.Findings) < 500 {
		r.Findings = append(r.Findings, r.Findings[:4]...)
	}
	for name, write := range map[string]format{"markdown": Markdown, "terminal": Terminal, "html": HTML, "json": JSON} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				render(b, write, r, Options{Color: true})
			}
		})
	}
}

func TestACleanReviewStoredWithoutMemory(t *testing.T) {
	r := &schema.Result{Outcome: schema.Passed, Steps: []schema.StepRun{{Kind: "dispatch", Runs: 1}}, Usage: schema.Usage{Calls: 3}}
	assert.Equal(t, "No findings.", tally(r))
	r.Summary, r.Turns = "Sound.", []schema.Turn{{Text: "Prose."}}
	assert.Empty(t, tally(r))
}
