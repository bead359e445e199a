package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/prr/internal/base/disk"
)

const (
	// CacheAge is how long after its last use the cache removes an entry by itself.
	CacheAge = 30 * 24 * time.Hour
	// CacheBytes is the size to which the cache prunes itself.
	CacheBytes = 256 << 20

	tidyEvery = 24 * time.Hour
)

// Cache holds replies between runs, for all repositories. It implements runner.Cache.
type Cache struct {
	dir       string
	writeOnly bool
	tidied    sync.Once
}

// OpenCache returns the user's cache. It writes nothing. With fresh, every Get is a miss.
func OpenCache(fresh bool) (*Cache, error) {
	dir, err := disk.CacheDir()
	if err != nil {
		return nil, err
	}
	return &Cache{dir: filepath.Join(dir, "replies"), writeOnly: fresh}, nil
}

func entryName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

// Get returns the value of key. An entry that is damaged or from a newer prr is a miss.
func (c *Cache) Get(key string) (json.RawMessage, bool) {
	if c.writeOnly {
		return nil, false
	}
	name := entryName(key)
	path := filepath.Join(c.dir, name)
	data, err := disk.ReadFile(path)
	if err != nil {
		return nil, false
	}
	stored, err := decodeRecord(data)
	if err != nil || stored.Key != name {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is pruned early
	return stored.Value, true
}

// Put stores a value, if it can.
func (c *Cache) Put(key string, value json.RawMessage) {
	name := entryName(key)
	line, _, err := encodeRecord(name, value)
	if err == nil && disk.WriteFile(filepath.Join(c.dir, name), line) == nil {
		c.tidied.Do(c.tidy)
	}
}

// tidy prunes the cache if that was last done a while ago.
func (c *Cache) tidy() {
	stamp := c.dir + ".tidied"
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < tidyEvery {
		return
	}
	if disk.WriteFile(stamp) == nil {
		_, _ = c.Prune(CacheAge, CacheBytes, false) // a fault in the cache must not fail a run
	}
}

// CachePruned says what pruning the cache did or, in a dry run, would do.
type CachePruned struct {
	Removed, Kept int
	KeptBytes     int64
}

// Prune removes the entries that have not been used for maxAge, and then the least recently used
// until the rest fit in maxBytes.
func (c *Cache) Prune(maxAge time.Duration, maxBytes int64, dryRun bool) (CachePruned, error) {
	var report CachePruned
	files, err := c.newestFirst()
	if err != nil {
		return report, err
	}
	var total int64
	for _, file := range files {
		total += file.Size()
		if total <= maxBytes && time.Since(file.ModTime()).Abs() < maxAge {
			report.Kept++
			report.KeptBytes += file.Size()
			continue
		}
		if !dryRun {
			if err := os.Remove(filepath.Join(c.dir, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return report, err
			}
		}
		report.Removed++
	}
	return report, nil
}

func (c *Cache) newestFirst() ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(c.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, nil
}
