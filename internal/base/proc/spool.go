package proc

import (
	"io"
	"os"
	"time"
)

// spoolPoll is how often a spool file is checked for more output.
const spoolPoll = 50 * time.Millisecond

// spool creates a file and copies to w whatever is written to it. drain copies the rest and closes it.
func spool(path string, w io.Writer) (file *os.File, drain func(), err error) {
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	reader, err := os.Open(path)
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	ended, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(drained)
		for last := false; !last; {
			select {
			case <-ended:
				last = true
			case <-time.After(spoolPoll):
			}
			if _, err := io.Copy(w, reader); err != nil {
				return // w has had too much, and has ended the command
			}
		}
	}()
	return file, func() {
		close(ended)
		<-drained
		file.Close()
		reader.Close()
	}, nil
}
