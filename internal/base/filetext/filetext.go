// Package filetext decides which files can be reviewed as text, and reads them within a limit.
package filetext

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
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
	if bytes.IndexByte(c.Data, 0) < 0 {
		return false
	}
	var total, nuls, noise int
	for _, r := range plaintext.Decode(c.Data[:min(len(c.Data), SampleBytes)]) {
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

// Text returns the content as plain UTF-8, and a warning if some of it could not be read.
func (c Content) Text() (text, warning string) {
	text = plaintext.Decode(c.Data)
	switch {
	case strings.Contains(text, "\x00"):
		return strings.ReplaceAll(text, "\x00", "␀"), "has NUL bytes, shown as ␀; if it is UTF-16, save it with a byte order mark"
	case strings.Count(text, "\uFFFD") > bytes.Count(c.Data, []byte("\uFFFD")):
		return text, "has bytes that are not valid text, shown as \uFFFD; save it as UTF-8"
	case !strings.Contains(text, "\n") && strings.Contains(strings.TrimSpace(text), "\r"):
		return text, "ends its lines with CR alone, so it counts as one line; save it with LF or CRLF"
	}
	return text, ""
}

const (
	sourceExtensions = " .bash .bat .c .cc .cjs .cmake .cmd .cpp .cs .css .cts .dart .ex .exs .go .gradle .groovy .h .hpp .html .java .js .json .jsx" +
		" .kt .kts .lua .md .mjs .mk .mts .php .pl .pm .ps1 .py .rb .rs .scala .sh .sql .svelte .swift .tf .toml .ts .tsx .txt .vue .xml .yaml .yml .zig .zsh "
	sourceNames = " .envrc dockerfile gemfile gnumakefile jenkinsfile makefile rakefile "
)

// ShouldBeText reports whether a file's name or its start says that it is source, whatever else it holds.
func ShouldBeText(name string, data []byte) bool {
	name = strings.ToLower(path.Base(name))
	return strings.Contains(sourceExtensions, " "+path.Ext(name)+" ") || strings.Contains(sourceNames, " "+name+" ") ||
		bytes.HasPrefix(data, []byte("#!")) || path.Ext(name) == "" && startsWithLines(data)
}

// startsWithLines reports whether text comes before the first NUL, as in a script that a shell
// would run with no #! line.
func startsWithLines(data []byte) bool {
	start, _, _ := bytes.Cut(data[:min(len(data), SampleBytes)], []byte{0})
	first, _, ended := bytes.Cut(bytes.TrimLeft(start, "\n"), []byte("\n"))
	return ended && utf8.Valid(first)
}
