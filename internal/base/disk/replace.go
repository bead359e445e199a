package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
)

// Replace writes one of the user's own files, all or nothing. A file that is there keeps its mode.
func Replace(root *os.Root, name string, data []byte) error {
	const newFile, private, randomChars = 0o666, 0o600, 8
	mode := fs.FileMode(newFile)
	old, statErr := root.Stat(name)
	if statErr == nil {
		mode = private
	}
	draft := name + ".prr-" + rand.Text()[:randomChars]
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil && statErr == nil {
		err = root.Chmod(draft, old.Mode()) // the umask would trim a mode that was given on opening
	}
	if err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft) // the first error says more
	}
	return err
}
