package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/authoring/formats"
)

// folderMode is the permission of a new output folder, before the umask.
const folderMode = 0o777

func schemaCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:       "schema [" + strings.Join(formats.Names(), "|") + "]",
		Short:     "Print a JSON Schema, for editors and validators",
		Long:      "Print the JSON Schema of one of prr's formats; that of recipes, unless another is named.",
		Example:   "  prr schema --output .prr/schemas    renew a repository's schemas after an upgrade",
		Args:      wantArgs(0, 1),
		ValidArgs: formats.Names(),
		RunE: func(_ *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = formats.Names()
			}
			if dir != "" {
				return writeSchemas(dir, names)
			}
			schema, err := formats.Schema(names[0])
			if err != nil {
				return err
			}
			return printBytes(schema)
		},
	}
	command.Flags().Var(text("DIR", &dir), "output", "write every schema, or the one named, into a folder as NAME.schema.json")
	return command
}

func writeSchemas(dir string, names []string) error {
	if err := checkNoLink(dir); err != nil {
		return err
	}
	for _, name := range names {
		schema, err := formats.Schema(name)
		if err == nil {
			err = writeInto(dir, formats.FileName(name), schema)
		}
		if err != nil {
			return err
		}
		note("wrote %s", filepath.Join(dir, formats.FileName(name)))
	}
	return nil
}

// writeInto follows no symbolic link out of the folder, since a cloned repository may have put one there.
func writeInto(dir, name string, data []byte) error {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(root.WriteFile(name, data, reportMode), root.Close())
}
