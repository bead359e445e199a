package library

import (
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// SharedLabel starts the name of a file that was fetched from another repository.
const SharedLabel = OriginShared + ":"

// Pinned is a recipe in one commit of another repository.
type Pinned struct {
	Git    schema.Name `yaml:"git,required" doc:"The repository's URL, or its absolute path."`
	Commit schema.Name `yaml:"commit,required" doc:"The full id of a commit. A branch or a tag is refused."`
	Path   schema.Name `yaml:"path,required" doc:"The recipe's file, from the top of that repository."`
}

func (ld *loader) followPinned(reference *yamlfile.Node, from file) (file, bool) {
	// Other tools have these keys. Read as commit, a name is refused with the id to write in its place.
	for i, entry := range reference.Entries {
		if slices.Contains([]string{"branch", "tag", "ref", "rev"}, entry.Key.Value) && reference.Get("commit") == nil && len(entry.Value.Value) < fullIDLength {
			reference.Entries[i].Key.Value = "commit"
		}
	}
	var pin Pinned
	problems := yamlfile.Tree{Root: reference, Files: ld.texts, Label: "a recipe of another repository"}.Decode(&pin)
	if ld.problems = append(ld.problems, problems...); problems.Err() != nil {
		return file{}, false
	}
	switch address := pin.Git.Value; {
	case hasPassword(address):
		ld.report(pin.Git.Pos, "leave the password out of the URL, and give it to git's credential helper")
	case from.remote && isLocal(address):
		ld.report(pin.Git.Pos, "a recipe that came from a server cannot name a repository on this machine")
	case ld.library.Fetch == nil:
		ld.report(pin.Git.Pos, "no recipe can be fetched here")
	default:
		return ld.openPinned(pin)
	}
	return file{}, false
}

const fullIDLength = 40

func (ld *loader) openPinned(pin Pinned) (file, bool) {
	label := SharedLabel + shortAddress(pin.Git.Value) + "@" + strings.ToLower(pin.Commit.Value[:min(12, len(pin.Commit.Value))]) + ":"
	source, fetched := ld.shared[pin.Git.Value+" "+pin.Commit.Value]
	if !fetched {
		files, err := ld.library.Fetch(pin.Git.Value, pin.Commit.Value, ld.origins())
		if err != nil {
			pos := pin.Git.Pos
			if len(pin.Commit.Value) < fullIDLength {
				pos = pin.Commit.Pos
			}
			ld.report(pos, "%v", err)
			return file{}, false
		}
		source = Source{Origin: OriginShared, FS: files, Dir: RecipeDir, Label: label, commit: strings.ToLower(pin.Commit.Value), remote: !isLocal(pin.Git.Value)}
		ld.shared[pin.Git.Value+" "+pin.Commit.Value] = source
	}
	f, err := source.open(pin.Path.Value)
	if err != nil {
		ld.report(pin.Path.Pos, "%v", err)
	}
	return f, err == nil
}

// seenFrom returns where a file's names are looked up. A shared one sees only its own commit and the built-in recipes.
func (l Library) seenFrom(f file) Library {
	if f.origin != OriginShared {
		return l
	}
	own := Source{Origin: OriginShared, FS: f.root, Dir: RecipeDir, Label: f.label(""), commit: f.commit, remote: f.remote}
	builtin := slices.DeleteFunc(slices.Clone(l.Sources), func(s Source) bool { return s.Origin != OriginBuiltin })
	return Library{Sources: append([]Source{own}, builtin...)}
}

func looksRemote(text string) bool {
	return strings.Contains(text, "://") || strings.HasPrefix(text, "git@")
}

func isLocal(address string) bool {
	return filepath.IsAbs(address) || strings.HasPrefix(address, "file:")
}

func hasPassword(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, has := u.User.Password()
	return has
}

// shortAddress drops the scheme and the user. What is left is fit to start a path.
func shortAddress(address string) string {
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		address = rest
	}
	if user, rest, found := strings.Cut(address, "@"); found && !strings.Contains(user, "/") {
		address = rest
	}
	return strings.TrimSuffix(path.Clean("/" + filepath.ToSlash(address))[1:], ".git")
}

// Fetch returns the files of a repository's commit. It refuses all but a full id, and follows no link out of the commit.
// origins is Loaded.Origins for the files read so far, among which are all that led to this commit.
type Fetch func(address, commit string, origins map[string]string) (fs.FS, error)
