package recipes

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml
var embedded embed.FS

// Builtin returns the files of the built-in recipes: each as NAME.yaml, with its test as NAME.test.yaml.
func Builtin() fs.FS { return embedded }
