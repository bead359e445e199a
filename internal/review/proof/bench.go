package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/snapshot"
)

// Bench runs tests at one revision. It is safe for concurrent use: checks take turns, so that none fails for another's load.
type Bench struct {
	policy Policy
	box    confine.Box
	hide   func(string) string
	// clean and warmCache are copied for each run, and no run can reach them.
	clean     *snapshot.Copy
	warmCache string

	mu       sync.Mutex
	baseline *run
	// steady counts the passes that every run of the untouched suite has had.
	steady map[string]int
}

// Source is the code that a bench tests.
type Source struct {
	// Dir is the top of a working tree, and Revision is a commit of it, git.Index or git.Working.
	Dir, Revision string
	// Project is the user's own tree, which has the folders that git ignores. Dir may be another worktree.
	Project string
	// Hide screens what the tests print.
	Hide func(string) string
}

// Open copies the source. It refuses if commands cannot be confined.
func Open(ctx context.Context, from Source, p Policy) (*Bench, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := confine.Check(ctx, p.Confine, from.Project); err != nil {
		return nil, err
	}
	clean, err := snapshot.NewCopy(ctx, from.Dir, from.Revision)
	if err != nil {
		return nil, fmt.Errorf("check out the reviewed revision: %w", err)
	}
	p.Repeats = cmp.Or(p.Repeats, defaultRepeats)
	env := maps.Clone(nameEachTest)
	for name, value := range p.Confine.Env {
		if ours, set := env[name]; set {
			value = ours + " " + value
		}
		env[name] = value
	}
	p.Confine.Env = env
	return &Bench{
		policy: p, hide: from.Hide, clean: clean, warmCache: clean.Beside("warm"),
		box: confine.Box{Policy: p.Confine, Project: disk.Real(from.Project), Checkout: clean.Beside("checkout"), Cache: clean.Beside("cache")},
	}, nil
}

// Close removes all that was written, the build cache too: what one revision built is never trusted by another.
func (b *Bench) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.clean.Remove()
}

// Baseline says whether the command passes as things are. It runs only the first time.
func (b *Bench) Baseline(ctx context.Context) (Verdict, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.checkBaseline(ctx)
}

// notFound is the exit code for a missing program.
const notFound = 127

func (b *Bench) checkBaseline(ctx context.Context) (Verdict, error) {
	if b.baseline == nil {
		if err := os.MkdirAll(b.warmCache, disk.DirMode); err != nil {
			return Verdict{}, err
		}
		first, err := b.run(ctx, b.policy.Argv)
		if err != nil {
			return Verdict{}, err
		}
		if err := errors.Join(os.Remove(b.warmCache), os.Rename(b.box.Cache, b.warmCache)); err != nil {
			return Verdict{}, err
		}
		b.baseline, b.steady = first, maps.Clone(first.passes)
	}
	switch {
	case b.baseline.Passed():
		return Verdict{Outcome: Passes, Reason: "the command passes as things are", Command: b.policy.Argv}, nil
	case b.baseline.ExitCode == notFound:
		return b.baseline.verdict(BaselineFails, b.missingProgram()), nil
	}
	return b.baseline.verdict(BaselineFails, "the command fails before any test is added, so it can prove nothing"), nil
}

func (b *Bench) missingProgram() string {
	if len(b.policy.Confine.Prefix) > 0 {
		return "a program was not found, so nothing can be proved; it must be where the prefix runs the command"
	}
	return "a program was not found, so nothing can be proved; if it is installed, name its folder in read"
}

// run runs a command on fresh copies of the revision and of the warm cache, with some files changed.
func (b *Bench) run(ctx context.Context, argv []string, changes ...change) (*run, error) {
	for from, to := range map[string]string{b.clean.Dir(): b.box.Checkout, b.warmCache: b.box.Cache} {
		if err := disk.RemoveAll(to); err != nil {
			return nil, fmt.Errorf("remove the last run's files: %w", err)
		}
		if err := disk.CopyTree(from, to); err != nil {
			return nil, err
		}
	}
	for _, changed := range changes {
		if err := changed.writeTo(b.box.Checkout); err != nil {
			return nil, err
		}
	}
	result, err := b.box.Run(ctx, argv)
	if err != nil {
		return nil, err
	}
	return readRun(argv, result, b.hide), nil
}
