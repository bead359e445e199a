package app

import (
	"fmt"
	"os"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// Sources is what a stored run started from, as far as a later command must know it.
type Sources struct {
	Recipe string
	// Files are the documents that it reviewed.
	Files    []string
	Previous *schema.Memory
	IsPull   bool
}

// SourcesOf returns no sources for a run that cannot be read; the command that needs the run says why.
func (p *Project) SourcesOf(ref string) Sources {
	_, run, err := p.find(ref)
	if err != nil {
		return Sources{}
	}
	o, _ := readOrigin(run)
	return Sources{Recipe: run.Recipe, Files: o.documents(), Previous: o.Previous, IsPull: o.isOfPull() && o.Subject.Kind == schema.SubjectDiff}
}

// documents leaves out the files of a diff, which may well hold the last report.
func (o origin) documents() (paths []string) {
	if o.Subject.Kind != schema.SubjectDiff {
		for _, file := range o.Subject.Files {
			paths = append(paths, disk.Absolute(o.Root, file.Path))
		}
	}
	return append(paths, o.Patches...)
}

// patchFiles returns the files that a command's words name, if its subject is a diff.
func (p *Project) patchFiles(t Target, s schema.Subject) (paths []string) {
	for _, word := range t.Words {
		path := disk.Absolute(p.Dir, word)
		if info, err := os.Stat(path); s.Kind == schema.SubjectDiff && err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// CheckOverwrites refuses to write over the only document of a review. One of several gets a warning,
// since it may be the last report, kept in the folder that is reviewed.
func CheckOverwrites(written, documents []string) (warnings []string, err error) {
	if len(documents) == 1 {
		return nil, CheckNotReviewed(written, documents)
	}
	for _, name := range written {
		if CheckNotReviewed([]string{name}, documents) != nil {
			warnings = append(warnings, name+" is under review, and will be overwritten; if it is an earlier report, keep it elsewhere or have git ignore it")
		}
	}
	return warnings, nil
}

// CheckNotReviewed refuses to write over a file that is under review.
func CheckNotReviewed(written, reviewed []string) error {
	for _, name := range written {
		output, err := os.Stat(name)
		if err != nil || !output.Mode().IsRegular() {
			continue
		}
		for _, path := range reviewed {
			input, err := os.Stat(path)
			if path == os.Stdin.Name() { // which is no path on Windows
				input, err = os.Stdin.Stat()
			}
			if err == nil && os.SameFile(input, output) {
				return fmt.Errorf("%s is under review, and would be overwritten; write to another file", name)
			}
		}
	}
	return nil
}
