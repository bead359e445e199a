package forge_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func became(history schema.History, why string, f schema.Finding) schema.Finding {
	f.History, f.Why = history, why
	return f
}

func outsideTheDiff(n int) (findings []schema.Finding) {
	for i := range n {
		findings = append(findings, finding(fmt.Sprintf("Point %d.", i), 99))
	}
	return findings
}

func TestAFindingLateInTheListCanBeWaived(t *testing.T) {
	s, site := reviewed(t, outsideTheDiff(60)...)
	command := regexp.MustCompile(`Point 59\..*(/prr ignore \w+)`).FindStringSubmatch(s.Comments[0].Body)
	if assert.NotNil(t, command) {
		s.Say("lead", 0, command[1]+" Known.")
		assert.Equal(t, "F60", listen(t, site, false).Waivers[0].Finding)
	}
}

func TestEachWithdrawalIsListedWithTheLatestFirst(t *testing.T) {
	findings := outsideTheDiff(40)
	for i := range 39 {
		findings[i] = became(schema.HistoryWithdrawn, strings.Repeat("long ", 70), findings[i])
	}
	s, site := reviewed(t, findings...)
	findings[39] = became(schema.HistoryWithdrawn, "Talked round.", findings[39])
	converse(t, site, remembered(findings...))
	assert.Contains(t, s.Comments[0].Body, "**Withdrawn**\n\n- Point 39.: Talked round.")
	assert.Contains(t, s.Comments[0].Body, "\n- Point 38.")
}

func TestAReopenedFindingIsAChange(t *testing.T) {
	s, site := reviewed(t, became(schema.HistoryFixed, "", finding("Point", 11)))
	back := became(schema.HistoryCarried, "the fix was undone", finding("Point", 11))
	assert.Equal(t, 1, converse(t, site, remembered(back)).New)
	assert.Contains(t, s.Comments[0].Body, "**Reopened**\n\n- Point: the fix was undone")
	assert.Zero(t, converse(t, site, remembered(back)).New)
}

func TestAPlainPostCountsAClosureOnce(t *testing.T) {
	for _, line := range []int{11, 99} {
		_, site := serve(t)
		post(t, site, result(finding("Point", line)))
		for _, want := range []int{1, 0} {
			assert.Equal(t, want, post(t, site, remembered(became(schema.HistoryFixed, "", finding("Point", line)))).Closed)
		}
	}
}

func TestAWaiverBesideTheThreadsIsAnswered(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	s.Say("lead", 0, "/prr ignore Only the installer calls this.")
	converse(t, site, remembered(finding("Point", 11)))
	assert.Contains(t, s.Comments[0].Body, "must name the finding")
}
