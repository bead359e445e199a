package steps

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/proof"
	"example.com/prr/internal/review/reply"
	"example.com/prr/schema"
)

const reproduceRules = "Show that this finding is true: write a test that fails because of this fault and no other, and the smallest fix that makes it pass. " +
	"Assert what the code's users would call right, through the code as they use it. " +
	"Name the test and its file after the fault, so that they clash with no other. " +
	"If the finding is false, or no test can show it, decline: do not write a test that fails for some other reason."

// request asks for one finding's test and fix. After a try that failed, it shows that try and what came of it.
func (s *reproduceState) request(c *claim, try int) request {
	// The finding, the last try and its output share the room.
	share := s.batcher.room / 4
	body := []string{
		prompt.Fence("the finding", newAnonymizer(s.record).finding(c.finding, share)),
		s.instructions, reproduceRules,
		prompt.Fence("the command that runs the tests", commandLine(s.policy.Argv)),
		prompt.Fence("globs that each test's path must match one of", strings.Join(s.policy.Tests, "\n")),
		proof.Rules,
	}
	if try > 1 {
		output := c.verdict.Output
		output, _ = prompt.Cut(output, utf8.RuneCountInString(output[max(0, len(output)-max(share, 0)):]), prompt.Tail)
		body = append(body,
			fmt.Sprintf("This is try %d of %d. Your last was no proof, and none of it was kept, so give all of your tests and your fix again.", try, s.tries),
			prompt.Fence("your last try", prompt.Fit(describeTry(c.last.Reply), 2*share)),
			prompt.Fence("why it was no proof", prompt.Join(c.reproduction.Reason, output)))
	}
	return request{
		role: s.role, shown: []schema.Finding{c.finding}, subject: s.batcher.batchFor(c.finding).subject, body: body,
		form: reply.Form{Kind: reply.Reproduce}, number: slices.Index(s.claims, c) + 1, paths: []string{}, // it reviews no file
	}
}

func describeTry(said reply.Reply) string {
	var parts []string
	for _, test := range said.Tests {
		parts = append(parts, "The test "+test.Path+":\n"+test.Content)
	}
	for _, edit := range said.Fix {
		parts = append(parts, "In "+edit.Path+", this:\n"+edit.Old+"\nbecomes:\n"+edit.New)
	}
	return prompt.Join(parts...)
}
