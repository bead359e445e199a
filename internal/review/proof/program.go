package proof

import (
	"fmt"
	"path/filepath"
	"strings"

	"example.com/prr/internal/base/proc"
)

// FindPrograms refuses a command whose program is not installed, so that a slip costs no review.
// It can tell only where the tests inherit prr's own PATH.
func (p Policy) FindPrograms() error {
	if _, ownPath := p.Confine.Env["PATH"]; ownPath || len(p.Confine.Prefix) > 0 {
		return nil
	}
	for _, argv := range [][]string{p.Argv, p.Narrow} {
		if len(argv) == 0 || strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) { // the reviewed revision may have it
			continue
		}
		if _, err := proc.LookPath(argv[0], ""); err != nil {
			return fmt.Errorf("the tests' program %q is not on PATH; install it, or correct the command", argv[0])
		}
	}
	return nil
}
