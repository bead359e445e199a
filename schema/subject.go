package schema

// SubjectKind says what sort of thing is under review.
type SubjectKind string

// The kinds of subject.
const (
	SubjectText  SubjectKind = "text"
	SubjectFiles SubjectKind = "files"
	SubjectDiff  SubjectKind = "diff"
)

// Subject is the thing under review.
type Subject struct {
	Kind  SubjectKind `json:"kind"`
	Title string      `json:"title"`
	// Text is the words of a text. Beside files or a diff, it is what reviewers should focus on.
	Text string `json:"text"`
	// Description is what the author of a change says of it, as on a pull request.
	Description string `json:"description,omitempty"`
	// PR is zero unless the change is a pull request.
	PR PullRequest `json:"pr,omitzero"`
	// Files are the files under review, or those that a text names.
	Files []File `json:"files"`
	// Skipped accounts for every file that belongs to the subject and is not in Files.
	Skipped []Skip `json:"skipped"`
	// Base and Head name the old and new sides of a git diff. Each is a commit id, but Head is
	// "index" for staged changes and empty for the working folder.
	Base string `json:"base" screen:"alone"`
	Head string `json:"head" screen:"alone"`
}

// PullRequest is what a recipe can know of a pull request, or of a merge request.
type PullRequest struct {
	Author string   `json:"author" yaml:"author,omitempty" doc:"The account that opened it."`
	Labels []string `json:"labels" yaml:"labels,omitempty" doc:"The names of its labels."`
	Title  string   `json:"title" yaml:"title,omitempty" doc:"Its title. The author writes it, so in a prompt pass it through data."`
	Draft  bool     `json:"draft" yaml:"draft,omitempty" doc:"Whether it is a draft."`
}

// File is one file of a subject. Its paths use slashes and start at the top of the repository.
type File struct {
	Path string `json:"path"`
	// OldPath is the name of a renamed or copied file before the change, or its second name in a patch.
	OldPath string `json:"old_path,omitempty"`
	// Change says in a few words what a diff does to the file, such as "added" or "renamed".
	Change string `json:"change,omitempty"`
	// Text is the file's content or, in a diff, its hunks in unified form.
	Text string `json:"text"`
}

// Skip is a file that was not reviewed.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Gap marks text that should have been reviewed. A gated run with a gap is incomplete.
	Gap bool `json:"gap,omitempty"`
}
