package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

func TestAServiceIsPaidForTheSubjectOnce(t *testing.T) {
	const answer = `{"findings": [], "responses": [], "summary": "Scripted."}`
	for maker, name := range map[mockmodel.Maker]string{mockmodel.Anthropic: "claude-sonnet-5-5", mockmodel.OpenAI: "gpt-5.6"} {
		r, mock, _ := overHTTP(t, maker, "", mockmodel.Script(answer))
		r.Recipe, r.Options.Only = ruling, []string{"lab:" + name}
		r.Options.Subject = schema.Subject{Text: strings.Repeat("A line of the plan.\n", 1000)}
		usage := r.Finished(t).Usage

		requests := mock.Requests()
		require.Len(t, requests, 3)
		for _, later := range requests[1:] {
			assert.Greater(t, later.Usage.CacheRead, later.Usage.Input*8/10, maker)
		}
		assert.Equal(t, mock.Usage(), mockmodel.Usage{Input: usage.InputTokens, CacheRead: usage.CacheReadTokens, CacheWrite: usage.CacheWriteTokens})
	}
}
