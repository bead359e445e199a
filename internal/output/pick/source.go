package pick

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/internal/base/disk"
)

const maxSourceBytes = 16 << 20

// source is a text file that can be written back byte for byte.
type source struct {
	name     string
	bom      string
	encoding encoding.Encoding
	// foreign marks an 8-bit encoding other than UTF-8, to which only ASCII can safely be added.
	foreign bool
	// lines keep their endings.
	lines []string
}

func readSource(root *os.Root, name string) (*source, error) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the file is not there")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a link or a folder, not a plain file")
	case info.Size() > maxSourceBytes:
		return nil, fmt.Errorf("the file is over %d MiB", maxSourceBytes>>20)
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	s := &source{name: name, encoding: encoding.Nop}
	for bom, e := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(data, []byte(bom)) {
			s.bom, s.encoding = bom, e
		}
	}
	text, err := s.encoding.NewDecoder().String(string(data[len(s.bom):]))
	s.lines, s.foreign = slices.Collect(strings.Lines(text)), !utf8.ValidString(text)
	if err != nil || strings.Contains(text, "\x00") || !bytes.Equal(s.bytes(), data) {
		return nil, errors.New("the file is not text")
	}
	return s, nil
}

func (s *source) bytes() []byte {
	// Encoding cannot fail, since the text was decoded from this same encoding.
	text, _ := s.encoding.NewEncoder().String(strings.Join(s.lines, ""))
	return []byte(s.bom + text)
}

// write replaces the file in one step, so that a failure leaves it as it was.
func (s *source) write(root *os.Root) error {
	return disk.Replace(root, s.name, s.bytes())
}

// insert puts text above lines[at], indented and ended like that line.
func (s *source) insert(at int, text string) {
	line := s.lines[at]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if !strings.HasSuffix(line, "\n") {
		line = s.lines[0]
	}
	ending := "\n"
	if strings.HasSuffix(line, "\r\n") {
		ending = "\r\n"
	}
	s.lines = slices.Insert(s.lines, at, indent+text+ending)
}
