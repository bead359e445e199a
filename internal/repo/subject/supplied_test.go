package subject_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

const (
	edit       = "@@ -1 +1 @@\n-a\n+b\n"
	gitEdit    = "diff --git a/a.go b/a.go\nindex 1111111..2222222 100644\n--- a/a.go\n+++ b/a.go\n" + edit
	folderEdit = "diff -ru old/a.go new/a.go\n--- old/a.go\n+++ new/a.go\n" + edit
	binaryEdit = "diff --git a/l.png b/l.png\nindex 1111111..2222222 100644\nGIT binary patch\n"
	mailStart  = "From 1234567 Mon Sep 17 00:00:00 2001\nSubject: Fix\n\n"
)

func noIndex(before, after string) string {
	return "diff --git " + before + " " + after + "\n--- " + before + "\n+++ " + after + "\n" + edit
}

func TestASuppliedPatchAccountsForEveryFile(t *testing.T) {
	pair := func(before, after string) string { return "--- " + before + "\n+++ " + after + "\n" + edit }
	for text, want := range map[string]string{
		folderEdit + "File old/x is a regular file while file new/x is a directory\n":                                          "a.go modified; x gap",
		folderEdit + "Symbolic links old/x and new/x differ\n":                                                                 "a.go modified; x gap",
		folderEdit + "Nur in new: x.\nDateien old/y und new/y sind verschieden\n":                                              "a.go modified; x gap; y gap",
		strings.Replace(folderEdit, "-ru", "'--color=auto' -ru", 1) + "Only in new: x\n":                                       "a.go modified; x gap",
		"Look:\nOnly in new: x y\n" + folderEdit:                                                                               "a.go modified; x y gap",
		folderEdit + "Files old/vendor/a and b and new/vendor/a and b differ\n":                                                "a.go modified; vendor/a and b skipped",
		"commit 1234567\ngpg: Good\nMerge: 1 2\n\ncommit 2345678\n\n" + gitEdit:                                                "a.go modified; commit 1234567 gap",
		pair("a/a.go", "b/a.go.lock"):                                                                                          "a.go gap",
		pair("a/vendor", "b/vendor.go"):                                                                                        "vendor gap",
		pair("a/vendors/a.go", "b/vendor"):                                                                                     "vendor gap",
		pair("vendor/prod.env", "example.env"):                                                                                 "example.env gap",
		pair("examples/app.env", "vendor/app.env"):                                                                             "app.env gap",
		pair("vendor/app.env", "examples/app.env"):                                                                             "app.env gap",
		pair("a/a.go x.lock", "b/a.go x.lock"):                                                                                 "a.go x.lock gap",
		pair("a/a.go x.lock\t", "b/a.go x.lock\t"):                                                                             "a.go x.lock skipped",
		"diff --git a/a.go x.lock b/a.go x.lock\n" + pair("a/a.go x.lock", "b/a.go x.lock"):                                    "a.go x.lock gap",
		"diff --git vendor/x vendor/x\n" + pair("a/src/vendor/x", "b/vendor/vendor/x"):                                         "vendor/x gap",
		"diff -ru x y\n" + pair("r/v1/vendor/x", "r/v2/vendor/x"):                                                              "vendor/x skipped",
		"diff -ru x y\n" + pair("/ci.lock/old/x", "/ci.lock/new/x"):                                                            "x modified",
		folderEdit + "Binary files 'old/a b.png' and 'new/a b.png' differ\nOnly in new: 'a b.lock'\n":                          "a.go modified; a b.png skipped; a b.lock skipped",
		"--- old/a\t1970-01-01 01:00:00\n+++ new/a\n@@ -0,0 +1 @@\n+b\n":                                                       "a added",
		pair("a/a.go", "b/vendor/x.go"):                                                                                        "vendor/x.go gap",
		pair("x.lock.orig", "x.lock"):                                                                                          "x.lock skipped",
		pair("/tmp/a.go", "src/a.go"):                                                                                          "src/a.go modified",
		"diff --git a/vendor/x b/vendor/x\n" + pair("a/a.go", "b/vendor/x"):                                                    "vendor/x gap",
		"diff -ru x y\n" + pair("./old/vendor/x", "./new/vendor/x"):                                                            "vendor/x skipped",
		"diff -ru x y\n" + pair("/tmp/old/d/x", "new/d/x") + "Only in /tmp/old/d: y\n":                                         "d/x modified; d/y gap",
		"diff -ru x y\n" + pair("/tmp/old/x", "vendor/x"):                                                                      "x gap",
		pair("p.orig/a", "p/a") + "--- /dev/null\n+++ p/b\n@@ -0,0 +1 @@\n+b\n":                                                "a modified; b added",
		"--- old/a\t1969-12-31 19:00:00.000000000 -0500\n+++ new/a\n@@ -0,0 +1 @@\n+b\n":                                       "a added",
		"diff --git a/old/l.png b/new/l.png\nindex 1111111..2222222 100644\nBinary files a/old/l.png and b/new/l.png differ\n": "new/l.png skipped",
		"diff --git p/a p/a  \n" + pair("p/a  ", "p/a  "):                                                                      "p/a modified",
		`diff --git "a/x\\\"y" "b/x\\\"y"` + "\n" + edit:                                                                       `x\"y modified`,
		mailStart + gitEdit + mailStart + "Files x and y differ\n@@ -1 +1 @@\n---\n" + gitEdit:                                 "a.go modified; a.go modified, change 2 to this file",
		binaryEdit + "literal 0\nHcmV?d00001\n \n" + gitEdit:                                                                   "a.go modified; l.png skipped",
		binaryEdit + "literal 0\nHcmV?d00001":                                                                                  "l.png skipped",
		folderEdit + "Files old/x and new/x are identical\n":                                                                   "a.go modified",
		gitEdit + "\n+1 from me\n- one\n":                                                                                      "a.go modified",
		strings.Repeat("Files old/x and new/x are identical\n", 9) + folderEdit:                                                "a.go modified",
		"Submodule lib 1234567..89abcde:\n" + strings.Repeat("  > Bump\n", 50) + gitEdit:                                       "a.go modified; lib skipped",
		mailStart + "Submodule lib 1234567..89abcde:\n@@@ -1 -1 +1 @@@\n---\n" + gitEdit:                                       "a.go modified",
		"diff --git a/new/vendor/y b/new/vendor/y\nnew file mode 100644\n" + noIndex("a/old/vendor/x", "b/new/vendor/x"):       "new/vendor/y gap; new/vendor/x gap",
		noIndex("a/old/x", "b/new/x"):                                                                                          "new/x modified",
		noIndex("vendor/app.env", "examples/app.env"):                                                                          "app.env gap",
		"diff --git 1/old/l.png 2/new/l.png\nindex 1111111..2222222 100644\nBinary files 1/old/l.png and 2/new/l.png differ\n": "new/l.png skipped",
		"diff --git vendor/k.png l.png\nindex 1111111..2222222 100644\nBinary files vendor/k.png and l.png differ\n":           "l.png gap",
		"diff --git a/x b/x\ndeleted file mode 100644\nindex 1111111..0000000\n" + gitEdit:                                     "x deleted; a.go modified",
		"diff --git a/x b/x\nold mode 100644\nnew mode 100755\nindex 1111111..2222222\n" + gitEdit:                             "a.go modified; x gap",
		"Only in production: the cache returns stale rows":                                                                     "",
	} {
		s, err := subject.FromText(text, excluding("{vendor,**/*.lock}"))
		assert.NoError(t, err, text)
		var got []string
		for _, f := range s.Files {
			got = append(got, f.Path+" "+f.Change)
		}
		for _, skip := range s.Skipped {
			got = append(got, skip.Path+map[bool]string{true: " gap", false: " skipped"}[skip.Gap])
		}
		assert.Equal(t, want, strings.Join(got, "; "), text)
		assert.NotContains(t, subject.Paths(s), "commit 1234567")
	}
}

func TestASuppliedPatchThatWouldBeMisreadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"diff -r old/a new/a\n1c1\n< a\n---\n> b\nBinary files old/l.png and new/l.png differ\n": "diff -u",
		"diff --git vendor/x vendor/x\n--- a/a.go\n+++ b/a.go\n" + edit:                          "names both",
		"diff --git a/a b/b\nsimilarity index 80%\nrename from a\nrename to b\n":                 "cut off",
		gitEdit + "diff --git a/b b/b\nnew file mode 100644\n":                                   "cut off",
		binaryEdit: "cut off",
		binaryEdit + "literal 99\nz" + strings.Repeat("0", 65) + "\n": "cut off",
		binaryEdit + "literal 99\nz000":                               "cut off",
		folderEdit + "diff -ru old/b new/b\n":                         "cut off",
		folderEdit + "diff -ru old/b new/b\n--- old/b\t2020\n":        "cut off",
		gitEdit + "-    check(user)\n":                                "counts",
		gitEdit + "\n+    pass\n":                                     "counts",
		gitEdit + "--- old comment\n+DROP TABLE users;\n":             "counts",
		edit + gitEdit: "no file",
	} {
		_, err := subject.FromText(text, schema.SubjectRules{})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAHeadingHoldsNoPartOfAValue(t *testing.T) {
	r := started(t)
	settings := `URL = "postgresql://service:` + strings.Repeat("hunter2", 10) + "@db/prod\"\n" + strings.Repeat(" x\n", 70)
	r.Write("settings.py", settings+" a\n")
	r.Commit("Add")
	r.Write("settings.py", settings+" b\n")
	for _, req := range []subject.Request{{}, piped(r.Git("diff"))} {
		assert.Contains(t, subject.Text(resolve(t, r, req)), "@@ URL =\n")
	}
	assert.Contains(t, subject.FromOutput(r.Git("diff")+"\n"+binaryEdit, schema.SubjectRules{}).Text, "@@ URL =\n")
	byDiff := strings.Replace(folderEdit, " @@", " @@ "+settings[:40], 1)
	assert.Contains(t, subject.Text(resolve(t, r, piped(byDiff))), "@@ URL =\n")
	assert.Contains(t, subject.FromOutput(byDiff+binaryEdit, schema.SubjectRules{}).Text, "@@ URL =\n")
}

func TestAnAbsoluteNameIsExcludedFromTheTop(t *testing.T) {
	r := started(t)
	name := r.Path("config/secrets/prod.yml")
	for _, text := range []string{
		"diff -ru x y\n--- /tmp/old/prod.yml\n+++ " + name + "\n" + edit,
		noIndex("a/tmp/prod.yml", "b"+name),
		noIndex("a"+name, "b/tmp/prod.yml"),
	} {
		req := piped(text)
		req.Rules = excluding("config/secrets")
		assert.Empty(t, resolve(t, r, req).Files, text)
	}
}

func TestAStepsLinesOfNoFileAreWithheld(t *testing.T) {
	for _, start := range []string{"+private\n@@ -9 +9 @@\n-private\n+private\n", "diff -r old/x new/x\n1c1\n< private\n---\n> private\n"} {
		s := subject.FromOutput(start+gitEdit, excluding("x"))
		assert.NotContains(t, s.Text, "private")
		assert.Contains(t, s.Text, gitEdit)
		assert.Equal(t, map[string]bool{"a step's diff": true}, gapsOf(s))
	}
}

func TestADiffThatIsNotReadAsAPatchIsWarnedOf(t *testing.T) {
	r := started(t)
	for text, want := range map[string]int{
		r.Git("log", "-p", "--graph"):                         1,
		r.Git("log", "-p", "--graph", "--color=always"):       1,
		"diff -r old/a new/a\n1c1\n< a\n---\n> b\n":           1,
		"*** a\n--- b\n***************\n*** 1 ****\n! a\n":    1,
		"Changes:\n" + strings.TrimSuffix(folderEdit, "+b\n"): 1,
		"Only in new: Payment Service\n":                      1,
		"end of a cut line\n" + edit + gitEdit:                1,
		r.Git("log", "-p"):                                    0,
		"A plan:\n- one\n+ two\n---\n> a quotation\n":         0,
	} {
		r.Write("build/saved", text)
		for _, req := range []subject.Request{piped(text), args("build/saved")} {
			_, notes, err := subject.Resolve(t.Context(), request(t, r, req))
			require.NoError(t, err, text)
			assert.Equal(t, want, strings.Count(strings.Join(notes, "\n"), "no exclusions"), "%v: %s", req.Args, text)
		}
	}
}
