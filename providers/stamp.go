package providers

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
)

// scriptExtensions tell a script in a line of shell from a file that the line writes, such as a log.
var scriptExtensions = strings.Fields(".sh .bash .zsh .ps1 .cmd .bat .exe .py .js .mjs .cjs .ts .rb .pl .php .lua .go .jar")

// stamps change when the files that a command names do: any argument, and the scripts inside one.
func (m machine) stamps(argv []string) (stamps []string) {
	const maxFolders = 200      // each .. in a line would double them
	home, _ := os.UserHomeDir() // without one, ~ finds nothing
	folders := append([]string{m.start, m.top}, m.path...)
	for _, arg := range argv {
		line := os.ExpandEnv(strings.ReplaceAll(arg, "~/", home+"/"))
		quoted := strings.FieldsFunc(line, func(r rune) bool { return r == '"' || r == '\'' })
		words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`=;&|<>()", r) })
		for _, name := range slices.Concat(quoted, words, []string{arg}) {
			for _, folder := range folders {
				path := filepath.Join(folder, name)
				switch info, err := os.Stat(path); {
				case err != nil:
				case info.IsDir() && strings.Contains(line, "cd ") && !slices.Contains(folders, path) && len(folders) < maxFolders:
					folders = append(folders, path)
				case info.Mode().IsRegular() && (name == arg || info.Mode()&0o111 != 0 || slices.Contains(scriptExtensions, filepath.Ext(name))):
					stamps = append(stamps, m.stamp(disk.Real(path), info))
				}
			}
		}
	}
	return slices.Compact(stamps)
}

// stamp goes by the content of the repository's files, since each checkout gives them a new time. An installed
// program goes by its time, since an upgrade may change only the files that it loads.
func (m machine) stamp(path string, info os.FileInfo) string {
	if within(m.repository, path) && info.Size() <= filetext.MaxBytes {
		if data, err := os.ReadFile(path); err == nil {
			return fmt.Sprintf("%x", sha256.Sum256(data))
		}
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}

// modelVariables returns the variables, with their values, by which a CLI may choose its model or its service.
func (m machine) modelVariables() []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(m.environ(nil), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !mentions("_"+name, "_model", "_effort_level", "_base_url", "_api_base", "_api_url", "_ollama_host", "_config_content", "claude_code_use_", "_use_vertexai")
	})))
}
