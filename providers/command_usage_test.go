package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestACommandsCountsAreKept(t *testing.T) {
	isolate(t)
	for script, want := range map[string][2]int{
		`echo '{"input_tokens": 900, "output_tokens": 40}' >$PRR_USAGE; false`:                        {900, 40},
		`echo '{"input_tokens": 30, "cache_read_tokens": 40, "output_tokens": 5}' >$PRR_USAGE; false`: {70, 5},
		`echo '{"output_tokens": 1}' >$PRR_USAGE; echo an answer of some length`:                      {0, 1},
	} {
		config := schema.ProviderConfig{Command: []string{"sh", "-c", script}, ReportsCost: new(true)}
		reply, _ := configure(t, "own=command", config).Provider.Complete(t.Context(), Request{})
		assert.Equal(t, want, [2]int{reply.InputTokens, reply.OutputTokens}, script)
	}
}
