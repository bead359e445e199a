package trust

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/repo/git"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// RunFromCopy makes command providers and key commands run the commit's files from a copy of the whole
// commit, so that what a script loads from beside itself is the policy's too. They still start in the working
// folder. files holds the commit, and specs is the catalog of configs.
func (c Commit) RunFromCopy(specs []providers.Spec, configs []schema.ProviderConfig, files fs.FS) {
	shared := &commitCopy{commit: c}
	files = git.WithoutSubmodules(files) // as the copy has them
	for _, config := range configs {
		argv := config.APIKeyCommand
		if config.Type.Value == "command" {
			argv = config.Command
		}
		scripts := map[int]string{}
		for n, word := range onHost(argv) {
			if name := c.script(word, n == 0, files); name != "" {
				scripts[n] = name
			}
		}
		at := slices.IndexFunc(specs, func(spec providers.Spec) bool { return spec.Name == config.Name.Value })
		if len(scripts) == 0 || at < 0 || specs[at].Missing != "" {
			continue
		}
		specs[at].Provider = &copiedProvider{provider: specs[at].Provider, files: shared, scripts: scripts}
	}
}

// remotes run the rest of their command line in a container or on another machine, where the copy is not.
var remotes = strings.Fields("docker docker-compose podman podman-compose nerdctl kubectl ssh wsl")

// onHost returns a command up to the first of the remotes.
func onHost(argv []string) []string {
	if n := slices.IndexFunc(argv, func(word string) bool { return slices.Contains(remotes, programName(word)) }); n >= 0 {
		return argv[:n+1]
	}
	return argv
}

// script returns the file of the commit that a word of a command is the path of, or "".
func (c Commit) script(word string, isProgram bool, files fs.FS) string {
	names := []string{c.absolute(word)}
	found, err := proc.LookPath(word, c.Root)
	switch {
	case isProgram && err == nil: // Windows adds an extension
		names = []string{found}
	case isProgram && isPlain(word):
		return ""
	case !IsPath(word) || isFolder(names[0]):
		return ""
	case isProgram && !filepath.IsAbs(word):
		names = append(names, filepath.Join(c.Dir, word))
	}
	for _, name := range names {
		// The checks have seen to it that the links on the way are the commit's.
		for _, end := range []string{filepath.Join(disk.Real(filepath.Dir(name)), filepath.Base(name)), disk.Real(name)} {
			if relative, inside := disk.Within(c.Root, end); inside {
				if info, err := fs.Stat(files, filepath.ToSlash(relative)); err == nil && !info.IsDir() {
					return filepath.ToSlash(relative)
				}
			}
		}
	}
	return ""
}

type copiedProvider struct {
	provider providers.Provider
	files    *commitCopy
	// scripts gives the commit's file for each word of the command that names one.
	scripts map[int]string
}

func (p *copiedProvider) Complete(ctx context.Context, request providers.Request) (providers.Reply, error) {
	request.Relocate = p.relocate
	return p.provider.Complete(ctx, request)
}

func (p *copiedProvider) relocate(ctx context.Context, argv []string) (moved []string, release func(), err error) {
	dir, err := p.files.acquire(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("copy the files of %s for the provider: %w", p.files.commit.Ref, err)
	}
	// The job may have made a script executable, where the commit has not. Starting it will say what is wrong.
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		for _, name := range p.scripts {
			_ = root.Chmod(name, 0o700)
		}
	}
	moved = slices.Clone(argv)
	for n, name := range p.scripts {
		moved[n] = AsArgument(filepath.Join(dir, name), argv[:n])
	}
	return moved, p.files.release, nil
}

// These match a shell and its options, up to the one that a command line follows.
var (
	posixShell = lazy.Regexp(`(^|[ /\\])[a-z]{0,2}sh(\.exe)?( -\w*o \w+| -[\w-]+)* -[a-z]*c[a-z]*$`)
	powerShell = lazy.Regexp(`(?i)(^|[ /\\])(pwsh|powershell)(\.exe)?( -\w+( \w+)?)* -c(ommand)?$`)
)

const nodeModules = "node_modules"

// AsArgument returns a path as it must be written after some words, since a shell reads what follows its -c as a command line.
func AsArgument(path string, before []string) string {
	switch line := strings.Join(before, " "); {
	case powerShell().MatchString(line):
		return "& '" + strings.ReplaceAll(path, "'", "''") + "'"
	case posixShell().MatchString(line):
		return plaintext.ShellWord(path)
	}
	return path
}

// A commitCopy exists while programs run from it, so a step that runs the branch's code before them cannot edit it.
type commitCopy struct {
	commit Commit

	mu    sync.Mutex
	dir   string
	users int
}

func (c *commitCopy) acquire(ctx context.Context) (dir string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.users == 0 {
		if c.dir, err = os.MkdirTemp("", "prr-policy-"); err != nil {
			return "", err
		}
		if err := c.commit.writeTo(ctx, c.dir); err != nil {
			_ = os.RemoveAll(c.dir) // the first failure says more
			return "", err
		}
	}
	c.users++
	return c.dir, nil
}

func (c *commitCopy) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.users--; c.users == 0 {
		_ = os.RemoveAll(c.dir) // a temporary folder left behind is no reason to lose a reply
	}
}

// writeTo fills a folder with the commit's files, and with links to its submodules and to what the
// job has made, such as node_modules.
func (c Commit) writeTo(ctx context.Context, dir string) error {
	b, err := c.branch(ctx)
	if err != nil {
		return err
	}
	made, err := c.Repo.Others(ctx)
	if err == nil {
		err = c.Repo.WriteCommit(ctx, c.ID, dir)
	}
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, entry := range b.policy {
		if entry.IsSubmodule() && b.isPinned(ctx, name) && root.Remove(name) == nil {
			made = append(made, name)
		} else if info := c.stat(name); info != nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && b.index[name].Mode == entry.Mode {
			_ = root.Chmod(name, 0o700) // the job may have made it executable; starting it will say what is wrong
		}
	}
	for _, name := range made {
		name = filepath.Clean(name)
		if b.difference(ctx, place{path: filepath.ToSlash(name), info: c.stat(name)}) == "" {
			c.link(root, name)
		}
	}
	return nil
}

// link puts a link in the copy to something that the job made. Node's packages are linked one
// by one, since a workspace's are themselves links to tracked folders, which must be the copy's.
// It does nothing where the commit has that name or lacks that folder, and then the commit has the say.
func (c Commit) link(root *os.Root, name string) {
	target, base := filepath.Join(c.Root, name), filepath.Base(name)
	leadsTo := c.walker().resolve(target, false) // unlike disk.Real, this follows a junction on Windows
	if (base == nodeModules || base == ".bin" || strings.HasPrefix(base, "@")) && leadsTo == target {
		if entries, err := os.ReadDir(target); err == nil && root.Mkdir(name, disk.DirMode) == nil {
			for _, entry := range entries {
				c.link(root, filepath.Join(name, entry.Name()))
			}
			return
		}
	}
	if end, inside := disk.Within(c.Root, leadsTo); inside && end != name {
		target = filepath.Join(root.Name(), end)
	}
	_ = root.Symlink(target, name)
}
