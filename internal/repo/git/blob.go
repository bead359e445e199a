package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"example.com/prr/internal/base/filetext"
)

var errHugeBlob = errors.New("the rest of a huge blob is not wanted")

// blobs hands each blob to each, in order. Of one past filetext.MaxBytes it reads only the start,
// and then starts git again rather than wait for the rest.
func (r *Repo) blobs(ctx context.Context, ids []string, each func(filetext.Content) error) error {
	for len(ids) > 0 {
		err := r.git.input(strings.Join(ids, "\n")+"\n").stream(ctx, func(out *bufio.Reader) error {
			for len(ids) > 0 {
				content, err := readBlob(out)
				if err != nil {
					return err
				}
				ids = ids[1:]
				if err := each(content); err != nil {
					return err
				}
				if !content.Whole() {
					return errHugeBlob
				}
			}
			return nil
		}, "cat-file", "--batch")
		if !errors.Is(err, errHugeBlob) {
			return err
		}
	}
	return nil
}

// Blob reads one blob or, if it is past filetext.MaxBytes, its start.
func (r *Repo) Blob(ctx context.Context, id string) (content filetext.Content, err error) {
	err = r.blobs(ctx, []string{id}, func(c filetext.Content) error {
		content = c
		return nil
	})
	return content, err
}

// CopyBlobs hands each blob to each, in order, whole and exactly as it is stored.
func (r *Repo) CopyBlobs(ctx context.Context, ids []string, each func(i int, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	return r.git.input(strings.Join(ids, "\n")+"\n").stream(ctx, func(out *bufio.Reader) error {
		for i := range ids {
			size, err := readBlobSize(out)
			if err != nil {
				return err
			}
			content := &io.LimitedReader{R: out, N: size}
			if err := each(i, content); err != nil {
				return err
			}
			if _, err := io.CopyN(io.Discard, out, content.N+1); err != nil { // a line feed follows each blob
				return err
			}
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
}

func readBlobSize(out *bufio.Reader) (size int64, err error) {
	header, err := out.ReadString('\n')
	if err != nil {
		return 0, err
	}
	var id string
	if _, err := fmt.Sscanf(header, "%s blob %d", &id, &size); err != nil {
		return 0, fmt.Errorf("git cannot read an object: %s", strings.TrimSpace(header))
	}
	return size, nil
}

func readBlob(out *bufio.Reader) (c filetext.Content, err error) {
	if c.Size, err = readBlobSize(out); err != nil {
		return c, err
	}
	length := c.Size
	if length > filetext.MaxBytes {
		length = filetext.SampleBytes
	}
	c.Data = make([]byte, length)
	if _, err := io.ReadFull(out, c.Data); err != nil {
		return c, err
	}
	_, err = out.Discard(1)
	return c, err
}

// ReadWorking reads a file of the working folder as git would store it: a symbolic link is the name of its target.
func ReadWorking(root *os.Root, name string, limit int64) (c filetext.Content, isLink bool, err error) {
	if target, err := root.Readlink(name); err == nil {
		return filetext.Content{Data: []byte(target), Size: int64(len(target))}, true, nil
	}
	c, err = filetext.Read(RootFS{root}, name, limit)
	return c, false, err
}

// RootFS is os.Root.FS less its refusal of names that are not UTF-8, which git allows.
type RootFS struct{ *os.Root }

// Open implements fs.FS.
func (r RootFS) Open(name string) (fs.File, error) { return r.Root.Open(name) }
