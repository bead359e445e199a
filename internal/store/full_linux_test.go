package store

import (
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// A limit on the size of files makes writes stop halfway, as a full disk does.
func TestAFailedWriteLosesNothing(t *testing.T) {
	s := newStore(t)
	r := start(t, s)
	j := must(r.Journal())
	require.NoError(t, j.Put("before", json.RawMessage(`1`)))
	require.NoError(t, r.Finish(&schema.Result{Outcome: schema.Paused}))

	const limit = 1 << 20
	long := strings.Repeat("x", limit)
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
	putErr := j.Put("lost", json.RawMessage(`"`+long+`"`))
	finishErr := r.Finish(&schema.Result{Outcome: schema.Passed, Summary: long})
	_, createErr := s.Create(json.RawMessage(`"`+long+`"`), Summary{})
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	for _, err := range []error{putErr, finishErr, createErr} {
		assert.ErrorIs(t, err, syscall.EFBIG)
	}
	require.NoError(t, j.Put("after", json.RawMessage(`2`)))
	stored := must(s.Find("last"))
	assert.Equal(t, []string{"before", "after"}, keysOf(must(stored.Journal()).Records("")))
	assert.Equal(t, schema.Paused, must(stored.Result()).Outcome)
	assert.Len(t, must(os.ReadDir(r.dir)), 5, "no half-written file is left")
}
