package yamlfile

import (
	"io"
	"os"
	"strings"
)

// Read stops one byte past MaxBytes, which is enough for Text to refuse the file.
func Read(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, MaxBytes+1)) }

// ReadFile is Read for a file on disk, which may be a pipe.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file)
}

// HasExtension reports whether a name ends in .yaml or .yml.
func HasExtension(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}
