package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// adapt corrects what a child that runs in dir inherits from us. PWD names dir, and PATH loses our
// relative entries, through which a script would find its interpreter among the files under review.
func adapt(env []string, dir string) []string {
	ours := filepath.SplitList(os.Getenv("PATH"))
	adapted := make([]string, len(env)) // never nil, which would inherit everything
	for i, entry := range env {
		switch name, value, _ := strings.Cut(entry, "="); {
		case name == "PATH", runtime.GOOS == "windows" && strings.EqualFold(name, "PATH"):
			folders := slices.DeleteFunc(filepath.SplitList(value), func(folder string) bool {
				return !filepath.IsAbs(folder) && slices.Contains(ours, folder)
			})
			// An empty PATH would mean the working folder.
			entry = name + "=" + cmp.Or(strings.Join(folders, string(os.PathListSeparator)), os.DevNull)
		case name == "PWD" && dir != "" && value == os.Getenv("PWD"):
			if absolute, err := filepath.Abs(dir); err == nil {
				entry = "PWD=" + absolute
			}
		}
		adapted[i] = entry
	}
	if runtime.GOOS == "windows" { // cmd.exe would look in the working folder before PATH
		return append(adapted, "NoDefaultCurrentDirectoryInExePath=1")
	}
	return adapted
}
