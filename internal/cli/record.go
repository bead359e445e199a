package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/replay/recipetest"
)

// checkRecordable refuses, before anything is spent, a file that cannot take a case.
func checkRecordable(file string) error {
	if err := checkWritable(file); err != nil {
		return err
	}
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--record: %s is not a regular file", file)
	}
	if err := tryToWrite(disk.Real(file) + ".prr-draft"); err != nil { // the file is replaced by one made beside it
		return fmt.Errorf("--record: %w", err)
	}
	existing, err := readLimited(file)
	if err == nil {
		_, err = recipetest.CaseNames(existing)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--record %s: %s", file, err.Error())
	}
	return nil
}

func record(review *app.Review, file string) error {
	if !review.Result.Outcome.Finished() {
		note("%s was not written, since the run did not finish", file)
		return nil
	}
	existing, err := readLimited(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	updated, err := review.Record(existing)
	if err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	if _, err := (authored.File{Kind: authored.Test, Path: file}).Recipe(); err != nil {
		note("prr test cannot run %s yet: %v", file, err)
	}
	dir, name := filepath.Split(disk.Real(file))
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(disk.Replace(root, name, updated), root.Close())
}
