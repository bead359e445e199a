// Package filetext decides which files can be reviewed as text, and reads them within a limit.
package filetext

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/plaintext"
)

const (
	// MaxBytes is the largest file that prr picks up unasked, from a folder or a diff.
	MaxBytes = 8 << 20
	// SampleBytes is how much of a file is enough to tell text from data.
	SampleBytes = 8 << 10
)

// ErrNotRegular is the error for a folder, a device or a pipe.
var ErrNotRegular = errors.New("not a regular file")

// Content is a file's bytes. Of a file past the reader's limit, Data is only the start.
type Content struct {
	Data []byte
	Size int64
}

// Read reads a regular file, or only its start if it has more than limit bytes.
func Read(fsys fs.FS, name string, limit int64) (Content, error) {
	// Opening a named pipe would wait for ever, so look first.
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return Content{}, err
	}
	if !info.Mode().IsRegular() {
		return Content{}, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	}
	file, err := fsys.Open(name)
	if err != nil {
		return Content{}, err
	}
	defer file.Close()
	if info.Size() > limit {
		data, err := io.ReadAll(io.LimitReader(file, min(limit, SampleBytes)))
		return Content{Data: data, Size: info.Size()}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, info.Size()))
	return Content{Data: data, Size: int64(len(data))}, err
}

// Whole reports whether Data is all of the file.
func (c Content) Whole() bool { return int64(len(c.Data)) == c.Size }

// Binary reports whether the content is data rather than text. To git one NUL byte is enough,
// which would let one NUL byte hide source code.
func (c Content) Binary() bool {
	// A format such as PDF can open with a long text.
	return c.PosesAsUTF16() || bytes.IndexByte(c.Data, 0) >= 0 && (isNoise(c.Data[:min(len(c.Data), SampleBytes)]) || isNoise(c.Data))
}

func isNoise(data []byte) bool {
	var total, nuls, noise int
	for _, r := range plaintext.Decode(data) {
		total++
		switch {
		case r == 0:
			nuls++
		case r == utf8.RuneError, r < ' ' && !strings.ContainsRune("\t\n\r\f", r):
			noise++
		}
	}
	// UTF-16 that lacks its byte order mark is half NULs, and still legible.
	return nuls*10 > total*6 || noise*10 > total-nuls
}
