package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"
	"sync"

	"example.com/prr/internal/base/disk"
)

// Record is one entry of a journal.
type Record struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

// storedRecord is a Record as one line of JSON.
type storedRecord struct {
	Version int    `json:"version"`
	Sum     uint32 `json:"crc32"`
	Record
}

var errDamaged = errors.New("damaged record")

func (r Record) sum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(r.Key)), crc32.IEEETable, r.Value)
}

// encodeRecord returns the line for a record, and the record as it will be read back.
func encodeRecord(key string, value json.RawMessage) ([]byte, Record, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, value); err != nil {
		return nil, Record{}, err
	}
	record := Record{storable(key), compact.Bytes()}
	quoted, err := json.Marshal(record.Key)
	return fmt.Appendf(nil, `{"version":%d,"crc32":%d,"key":%s,"value":%s}`+"\n", version, record.sum(), quoted, record.Value), record, err
}

// storable returns key as JSON can hold it.
func storable(key string) string { return strings.ToValidUTF8(key, "\uFFFD") }

func decodeRecord(line []byte) (storedRecord, error) {
	var stored storedRecord
	err := json.Unmarshal(line, &stored)
	switch {
	case stored.Version > version:
		return stored, disk.ErrNewer
	case err != nil || stored.Version < 1 || stored.Sum != stored.sum() || !bytes.HasSuffix(line, []byte("\n")):
		return stored, errDamaged
	}
	return stored, nil
}

// Journal is a run's append-only record of its effects. It implements runner.Journal.
type Journal struct {
	mu      sync.Mutex
	records []Record
	// latest gives the place in records of each key's last Put.
	latest map[string]int
	// file is nil unless the run is locked. size counts its bytes that are whole records.
	file *os.File
	size int64
}

func openJournal(path string, writable bool) (*Journal, error) {
	data, err := disk.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	j, err := parseJournal(path, data)
	if err != nil || !writable {
		return j, err
	}
	if j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, disk.FileMode); err != nil {
		return nil, err
	}
	if j.size < int64(len(data)) {
		if err := j.file.Truncate(j.size); err != nil {
			return nil, errors.Join(err, j.close())
		}
	}
	return j, nil
}

// parseJournal leaves out a torn last record, which a crash in mid-write leaves behind.
func parseJournal(path string, data []byte) (*Journal, error) {
	j := &Journal{latest: map[string]int{}}
	for line := range bytes.Lines(data) {
		stored, err := decodeRecord(line)
		switch {
		case err == nil:
			j.add(stored.Record, len(line))
		case errors.Is(err, disk.ErrNewer):
			return nil, disk.Newer(path, stored.Version)
		case int(j.size)+len(line) < len(data):
			return nil, fmt.Errorf("%s:%d: %w, so prr cannot tell what this run has done; start a new run", path, len(j.records)+1, err)
		}
	}
	return j, nil
}

func (j *Journal) add(record Record, size int) {
	j.latest[record.Key] = len(j.records)
	j.records = append(j.records, record)
	j.size += int64(size)
}

// Get returns the value of the last Put of key.
func (j *Journal) Get(key string) (json.RawMessage, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	i, ok := j.latest[storable(key)]
	if !ok {
		return nil, false
	}
	return j.records[i].Value, true
}

// Put appends a record, in one write. After an error the journal is as it was.
func (j *Journal) Put(key string, value json.RawMessage) error {
	line, record, err := encodeRecord(key, value)
	if err != nil {
		return fmt.Errorf("journal record %q: %w", key, err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file == nil {
		return errNotLocked
	}
	if j.size+int64(len(line)) > disk.MaxFile {
		return fmt.Errorf("the run's journal has reached its limit of %d MiB", disk.MaxFile>>20)
	}
	if _, err := j.file.WriteAt(line, j.size); err != nil {
		// Should this fail too, what was written is a torn record that the next Put writes over.
		_ = j.file.Truncate(j.size)
		return fmt.Errorf("saving the run's progress: %w", err)
	}
	j.add(record, len(line))
	return nil
}

// Keys returns every key, in the order of their last Put.
func (j *Journal) Keys() []string {
	var keys []string
	for _, record := range j.Records("") {
		keys = append(keys, record.Key)
	}
	return keys
}

// Records returns the last record of each key that starts with prefix, in the order of writing.
func (j *Journal) Records(prefix string) []Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	var records []Record
	for i, record := range j.records {
		if strings.HasPrefix(record.Key, prefix) && j.latest[record.Key] == i {
			records = append(records, record)
		}
	}
	return records
}

func (j *Journal) close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	file := j.file
	if file == nil {
		return nil
	}
	j.file = nil
	return file.Close()
}
