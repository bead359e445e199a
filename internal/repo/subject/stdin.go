package subject

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/prr/internal/base/filetext"
)

// StdinWait is how long piped input may take to start. Tests shorten it.
var StdinWait = 10 * time.Second

func (r *resolver) readStdin(ctx context.Context) (string, error) {
	if r.Stdin == nil {
		return "", errors.New("- reads the subject from a pipe, and nothing is piped in")
	}
	content, err := readStream(ctx, "standard input", func() (io.ReadCloser, error) { return io.NopCloser(r.Stdin), nil })
	if err != nil {
		return "", err
	}
	text, warning := content.Text()
	switch {
	case content.Binary():
		return "", errors.New("standard input is binary data, not text")
	case strings.TrimSpace(text) == "":
		return "", errors.New("standard input is empty, so there is nothing to review; check the command that feeds it, or name a subject")
	}
	r.warn("standard input", warning)
	return text, nil
}

// readStream reads a pipe to its end. Neither a read nor the opening of a named pipe can be interrupted,
// so after an error its goroutine lives until the writer is done.
func readStream(ctx context.Context, label string, open func() (io.ReadCloser, error)) (filetext.Content, error) {
	var data []byte
	started, done := make(chan struct{}), make(chan error, 1)
	go func() {
		stream, err := open()
		if err != nil {
			close(started)
			done <- err
			return
		}
		defer stream.Close()
		in := bufio.NewReader(io.LimitReader(stream, MaxBytes+1))
		_, err = in.Peek(1)
		close(started)
		if err == nil || errors.Is(err, io.EOF) {
			data, err = io.ReadAll(in)
		}
		done <- err
	}()
	select {
	case <-started:
	case <-ctx.Done():
		return filetext.Content{}, ctx.Err()
	case <-time.After(StdinWait):
		return filetext.Content{}, fmt.Errorf("%s was silent for %s; pipe the subject in, or name one", label, StdinWait)
	}
	select {
	case <-ctx.Done():
		return filetext.Content{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return filetext.Content{}, fmt.Errorf("read %s: %w", label, err)
		}
	}
	if len(data) > MaxBytes {
		return filetext.Content{}, ErrTooLarge
	}
	return filetext.Content{Data: data, Size: int64(len(data))}, nil
}
