package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
)

func journalOf(t testing.TB, keys ...string) (path string, data []byte) {
	path = filepath.Join(t.TempDir(), "journal.jsonl")
	j := must(openJournal(path, true))
	for _, key := range keys {
		require.NoError(t, j.Put(key, json.RawMessage("{\n\"of\": \""+key+"\"}")))
	}
	require.NoError(t, j.close())
	return path, must(os.ReadFile(path))
}

func keysOf(records []Record) (keys []string) {
	for _, record := range records {
		keys = append(keys, record.Key)
	}
	return keys
}

func TestALaterPutWins(t *testing.T) {
	path, _ := journalOf(t, "call/a", "ask/b", "call/c")
	j := must(openJournal(path, true))
	require.NoError(t, j.Put("call/a", json.RawMessage(`null`)))
	require.Error(t, j.Put("call/d", json.RawMessage(`{`)))
	require.NoError(t, j.close())
	for _, j := range []*Journal{j, must(openJournal(path, false))} {
		value, ok := j.Get("call/a")
		assert.True(t, ok)
		assert.Equal(t, "null", string(value))
		_, ok = j.Get("call/d")
		assert.False(t, ok)
		assert.Equal(t, []string{"call/c", "call/a"}, keysOf(j.Records("call/")))
		assert.ErrorIs(t, j.Put("k", json.RawMessage(`1`)), errNotLocked)
	}
}

func TestAJournalCutAnywhereGoesOn(t *testing.T) {
	keys := []string{"first", "a second and longer key"}
	path, data := journalOf(t, keys...)
	for size := range len(data) + 1 {
		require.NoError(t, os.WriteFile(path, data[:size], disk.FileMode))
		j := must(openJournal(path, true))
		require.NoError(t, j.Put("z", json.RawMessage(`1`)))
		require.NoError(t, j.close())
		whole := bytes.Count(data[:size], []byte("\n"))
		require.Equal(t, append(keys[:whole:whole], "z"), keysOf(must(openJournal(path, false)).Records("")))
	}
}

func TestDamageInTheMiddleIsAnError(t *testing.T) {
	path, data := journalOf(t, "one", "two", "three")
	damaged := bytes.Replace(data, []byte(`"of":"two"`), []byte(`"of":"owt"`), 1)
	require.NoError(t, os.WriteFile(path, damaged, disk.FileMode))
	_, err := openJournal(path, true)
	assert.ErrorContains(t, err, "journal.jsonl:2: damaged record")
	assert.Equal(t, damaged, must(os.ReadFile(path)))
}

func FuzzJournal(f *testing.F) {
	_, data := journalOf(f, "one", "two")
	f.Add(data, "key\xff<")
	f.Fuzz(func(t *testing.T, data []byte, key string) {
		j, err := parseJournal("journal", data)
		if err != nil {
			return
		}
		line, _, err := encodeRecord(key, json.RawMessage(`[1, "<"]`))
		require.NoError(t, err)
		value, _ := must(parseJournal("journal", append(data[:j.size:j.size], line...))).Get(key)
		require.Equal(t, `[1,"<"]`, string(value))
	})
}

func FuzzIndex(f *testing.F) {
	f.Add(string(entry{NewID(), hash("")}.line()))
	f.Fuzz(func(t *testing.T, lines string) {
		entries, _ := parseIndex(lines)
		for _, e := range entries {
			require.True(t, filepath.IsLocal(e.id))
			require.Len(t, e.line(), lineLength)
		}
	})
}
