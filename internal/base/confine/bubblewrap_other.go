//go:build !linux

package confine

import (
	"errors"

	"example.com/prr/internal/base/proc"
)

func (Box) underBubblewrap([]string) (proc.Command, error) {
	return proc.Command{}, errors.New("nothing here can confine a command, since bubblewrap needs Linux; " + givePrefix)
}
