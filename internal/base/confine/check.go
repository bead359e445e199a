package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
)

const (
	checkTimeout = 2 * time.Minute // a container's image may have to be pulled
	maxComplaint = 300
	givePrefix   = "give the step a prefix that runs the command in a container"

	// probe sees the checkout and the cache, and leaves a folder in each as a test might.
	marker = "prr-marker"
	probe  = `[ -d ` + marker + ` ] || { echo "the checkout is not there; mount it at its own path"; exit 1; }
		[ -d "$XDG_CACHE_HOME/` + marker + `" ] || { echo "the cache is not there; mount {cache} at its own path"; exit 1; }
		mkdir made "$XDG_CACHE_HOME/made" && : >made/file`
)

// Check runs a small command as the policy says. Its error tells how to get confinement.
func Check(ctx context.Context, p Policy, project string) error {
	if err := p.Validate(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "prr-confine-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dir, project, p.Timeout = disk.Real(dir), disk.Real(project), checkTimeout
	// Only a real checkout can tell whether a link within the project is the revision's own.
	p.Read = slices.DeleteFunc(slices.Clone(p.Read), func(name string) bool {
		path := disk.Absolute(project, name)
		return disk.Real(path) != path && holds(project, disk.Real(path))
	})
	p.Env = maps.Clone(p.Env)
	delete(p.Env, "XDG_CACHE_HOME") // the probe finds the cache by it
	box := Box{Policy: p, Project: project, Checkout: filepath.Join(dir, "checkout"), Cache: filepath.Join(dir, "cache")}
	if err := errors.Join(os.MkdirAll(filepath.Join(box.Checkout, marker), disk.DirMode), os.MkdirAll(filepath.Join(box.Cache, marker), disk.DirMode)); err != nil {
		return err
	}
	result, err := box.Run(ctx, []string{"/bin/sh", "-c", "PATH=$PATH:/usr/bin:/bin; " + probe})
	if err != nil {
		return err
	}
	switch complaint := cmp.Or(result.Stopped, ending(result.Output), fmt.Sprint("exit code ", result.ExitCode)); {
	case result.Passed():
	case len(p.Prefix) > 0:
		return fmt.Errorf("the prefix cannot run a command: %s", complaint)
	case strings.Contains(complaint, "Unknown option"):
		return fmt.Errorf("bubblewrap is too old (%s); install version 0.5 or later, or %s", complaint, givePrefix)
	case p.Processes > 0 && Check(ctx, Policy{Read: p.Read, Env: p.Env}, project) == nil:
		return fmt.Errorf("no command can run with processes: %d (%s); raise it", p.Processes, complaint)
	default:
		return fmt.Errorf("bubblewrap cannot confine a command here (%s); allow it to make namespaces, which most containers and Ubuntu's AppArmor forbid, or %s", complaint, givePrefix)
	}
	if err := disk.RemoveAll(dir); err != nil {
		return fmt.Errorf("what a confined command writes cannot be removed (%w); have the prefix run it as you, as docker's --user does", err)
	}
	return nil
}

// ending keeps the end of an output, since the cause of a failure comes after any news of progress.
func ending(output string) string {
	line := []rune(plaintext.Line(output, math.MaxInt))
	if len(line) > maxComplaint {
		return "…" + string(line[len(line)-maxComplaint:])
	}
	return string(line)
}
