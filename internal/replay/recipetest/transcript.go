package recipetest

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// transcript is a Case as it is written: with what a reader wants first, and no empty key.
type transcript struct {
	Name        string             `yaml:"name"`
	Inputs      map[string]any     `yaml:"inputs,omitempty"`
	FailOn      schema.Severity    `yaml:"fail-on,omitempty"`
	Today       string             `yaml:"today,omitempty"`
	MaxPrompt   map[string]int     `yaml:"max-prompt,omitempty"`
	Title       string             `yaml:"title,omitempty"`
	Description string             `yaml:"description,omitempty"`
	PR          schema.PullRequest `yaml:"pr,omitempty"`
	Focus       string             `yaml:"focus,omitempty"`
	Subject     string             `yaml:"subject,omitempty"`
	Review      []string           `yaml:"review,omitempty"`
	Skipped     []map[string]any   `yaml:"skipped,omitempty"`
	Files       map[string]string  `yaml:"files,omitempty"`
	OtherFiles  int                `yaml:"other-files,omitempty"`
	OldFiles    map[string]string  `yaml:"old-files,omitempty"`
	Replies     map[string]any     `yaml:"replies,omitempty"`
	Assert      []string           `yaml:"assert"`
}

func newTranscript(r Recording, taken []string) *transcript {
	c := &transcript{
		Inputs: typedInputs(r.Recipe.Inputs, r.Inputs), FailOn: r.FailOn, Replies: repliesOf(r), Assert: assertionsOn(r.Result),
		Files: map[string]string{}, OldFiles: map[string]string{},
	}
	name := strings.TrimSpace("recorded " + r.Subject.Title)
	r.HideSecrets(&name)
	c.Name = name
	for n := 2; slices.Contains(taken, c.Name); n++ {
		c.Name = fmt.Sprintf("%s (%d)", name, n)
	}
	c.Description = strings.TrimSpace(r.Subject.Description + "\n" + r.Brief.Messages)
	c.addSubject(r.Subject)
	return c
}

func (c *transcript) addSubject(s schema.Subject) {
	c.Title, c.PR = s.Title, s.PR
	c.PR.Labels = slices.Clone(s.PR.Labels)
	for _, skip := range s.Skipped {
		c.Skipped = append(c.Skipped, map[string]any{"path": skip.Path, "reason": skip.Reason, "gap": skip.Gap})
	}
	if s.Kind == schema.SubjectText {
		c.Subject = s.Text
	} else {
		c.Focus, s.Text = s.Text, ""
	}
	if s.Kind == schema.SubjectDiff {
		c.Subject = subject.Text(s)
		return
	}
	for _, file := range s.Files {
		name := nameInCase(file.Path)
		c.Review, c.Files[name] = append(c.Review, name), file.Text
	}
}

// nameInCase puts a file from outside the repository at its top.
func nameInCase(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Base(name)
	}
	return name
}

func typedInputs(declared []schema.Field, given map[string][]string) map[string]any {
	inputs := map[string]any{}
	for _, input := range declared {
		switch typed := given[input.Name.Value]; {
		case len(typed) == 0:
		case input.Type == schema.KindList:
			inputs[input.Name.Value] = slices.DeleteFunc(slices.Clone(typed), func(item string) bool { return item == "" })
		default:
			inputs[input.Name.Value], _ = field.Read(input, typed[len(typed)-1]) // the run has read it
		}
	}
	return inputs
}

func repliesOf(r Recording) map[string]any {
	lists := map[string][]any{}
	for _, answer := range r.Answers {
		key := strings.TrimSuffix(answer.Step+"/"+answer.Role, "/")
		lists[key] = append(lists[key], replyOf(answer, r.Dir))
	}
	replies := map[string]any{}
	// A case seats an optional role only if some key names it.
	for _, role := range r.Recipe.Roles {
		name := role.Name.Value
		if role.Optional && slices.ContainsFunc(r.Result.Seats, func(s schema.Seat) bool { return s.Role == name }) &&
			!slices.ContainsFunc(r.Answers, func(a runner.Recorded) bool { return a.Role == name }) {
			if i := slices.IndexFunc(r.Answers, func(a runner.Recorded) bool { return a.Role != "" }); i >= 0 {
				replies[r.Answers[i].Step+"/"+name] = []any{}
			}
		}
	}
	for key, list := range lists {
		replies[key] = list
		if len(list) == 1 {
			replies[key] = list[0]
		}
	}
	return replies
}

// replyOf writes an answer as a script reads it, with no path of the machine that it came from.
func replyOf(answer runner.Recorded, dir string) any {
	if answer.Failure != "" {
		return map[string]any{"error": answer.Failure}
	}
	if answer.Result != nil {
		result, _ := lang.Value(answer.Result).(map[string]any)
		_, isDecision := answer.Result.(runner.Decision) // whose text may have been emptied
		maps.DeleteFunc(result, func(key string, value any) bool { return key == "dir" || value == "" && !isDecision })
		for key, value := range result {
			if text, isText := value.(string); isText && key != "diff" {
				result[key] = inSandbox(text, dir)
			}
		}
		return result
	}
	text := inSandbox(answer.Reply, dir)
	var members map[string]any
	if answer.JSON && json.Unmarshal([]byte(text), &members) == nil && len(members) > 0 {
		if _, readAsFailure := members["error"]; !readAsFailure {
			return members
		}
	}
	return text
}

// inSandbox moves the paths that start at dir, with either kind of slash, to sandboxDir. A quotation must stay as the code has it.
func inSandbox(text, dir string) string {
	if !filepath.IsAbs(dir) || filepath.Dir(dir) == dir {
		return text
	}
	folder := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(filepath.ToSlash(dir), "?")+"/"), "/", `(?:/|\\\\?)`)
	paths := regexp.MustCompile(`"quote"\s*:\s*"(?:[^"\\]|\\.)*"|(^|\\[nt]|[^\pL\d_.-])` + folder)
	return paths.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, `"quote"`) {
			return match
		}
		return paths.ReplaceAllString(match, "${1}"+sandboxDir+"/")
	})
}

func promptLimits(answers []runner.Recorded) map[string]int {
	limits := map[string]int{}
	for _, answer := range answers {
		if answer.MaxPrompt > 0 {
			limits[answer.Role] = answer.MaxPrompt
		}
	}
	return limits
}

func assertionsOn(result *schema.Result) []string {
	assertions := []string{fmt.Sprintf("result.outcome == %q", result.Outcome), fmt.Sprintf("result.degraded == %t", result.Degraded)}
	for _, list := range []struct {
		name     string
		findings []schema.Finding
	}{{"findings", result.Findings}, {"result.dropped", result.Dropped}} {
		assertions = append(assertions, fmt.Sprintf("len(%s) == %d", list.name, len(list.findings)))
		for _, f := range list.findings {
			assertions = append(assertions, fmt.Sprintf("any(%s, .id == %q && .status == %q && .severity == %q%s)", list.name, f.ID, f.Status, f.Severity, lineOf(f)))
		}
	}
	return assertions
}

func lineOf(f schema.Finding) string {
	if f.Line == 0 {
		return ""
	}
	return " && .line == " + strconv.Itoa(f.Line)
}
