package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/authoring/lint"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report/ci"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
)

func lintCommand() *cobra.Command {
	var (
		format string
		strict bool
		policy app.Policy
	)
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Find the mistakes in recipes, tests, config and context",
		Long: "Find every mistake in recipes, tests, config, the ignore file and context packs. Nothing is run or sent.\n" +
			"PATH is a file, a folder or a recipe's name; with none, it is the repository's .prr/.\nIt exits 2 on a mistake.",
		RunE: inProject(func(ctx context.Context, project *app.Project, args []string) error {
			if err := checkFormat(format, formatText, formatJSON, formatGitHub); err != nil {
				return err
			}
			if policy.Trust {
				var err error
				if project, err = project.UsePolicy(ctx, policy, app.Target{}); err != nil {
					return err
				}
			}
			files, err := findAuthored(project, args, app.PolicyDir)
			if err != nil {
				return err
			}
			report := lint.Files(project, files)
			if err := printLint(project, report, format); err != nil {
				return err
			}
			if report.Mistakes > 0 || strict && report.Warnings > 0 {
				return &exitError{code: exitUsage}
			}
			return nil
		}),
	}
	command.Flags().StringVar(&format, "format", formatText, "text, json or github")
	command.Flags().BoolVar(&strict, "strict", false, "exit 2 on a warning too")
	command.Flags().BoolVar(&policy.Trust, "trust", false, "fetch the recipes of other repositories that these files name")
	return command
}

func checkFormat(format string, choices ...string) error {
	if !slices.Contains(choices, format) {
		return errors.New(plaintext.Unknown("format", format, choices))
	}
	return nil
}

// findAuthored returns the files that the arguments mean or, with none, those in a folder of the policy.
func findAuthored(project *app.Project, args []string, folder string) ([]authored.File, error) {
	if len(args) == 0 {
		if _, err := os.Lstat(filepath.Join(project.Root, folder)); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no %s/ in %s; start one with prr init, or name a file, a folder or a recipe", folder, project.Root)
		}
		args = []string{authored.FromTop(project, folder) + string(filepath.Separator)}
	}
	var (
		files []authored.File
		errs  []error
	)
	for _, arg := range args {
		found, err := authored.Find(project, arg)
		if err == nil && !slices.ContainsFunc(found, func(f authored.File) bool { return f.Kind != authored.Other }) {
			err = fmt.Errorf("%s holds no recipe, test or config", arg)
		}
		files, errs = append(files, found...), append(errs, err)
	}
	return files, errors.Join(errs...)
}

func printLint(project *app.Project, report lint.Report, format string) error {
	// A problem quotes its line, and a key pasted into a config is a likely mistake.
	secret.New(nil).Value(&report.Problems)
	switch format {
	case formatJSON:
		return printJSON(report)
	case formatGitHub:
		for i, problem := range report.Problems {
			report.Problems[i].File = fromRepositoryTop(project, problem.File)
		}
		var annotations bytes.Buffer
		return errors.Join(ci.Problems(&annotations, report.Problems), printBytes(annotations.Bytes()))
	}
	return printText(yamlfile.Format(report.Problems) + lintSummary(report))
}

// fromRepositoryTop names a file as GitHub needs it, whatever the working folder.
func fromRepositoryTop(project *app.Project, file string) string {
	relative, inside := disk.Within(project.Root, disk.Absolute(project.Dir, file))
	if inside && !strings.HasPrefix(file, library.BuiltinLabel) && !strings.HasPrefix(file, library.SharedLabel) {
		return relative
	}
	return file
}

func lintSummary(report lint.Report) string {
	found := "no mistakes"
	if report.Mistakes > 0 {
		found = plaintext.Count(report.Mistakes, "mistake")
	}
	if report.Warnings > 0 {
		found += ", " + plaintext.Count(report.Warnings, "warning")
	}
	return fmt.Sprintf("Checked %s: %s.\n", plaintext.Count(len(report.Files), "file"), found)
}
