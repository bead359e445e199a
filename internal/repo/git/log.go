package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Logged is a commit of the history.
type Logged struct {
	ID            string
	Parents       []string
	Committed     time.Time
	Subject, Body string
}

// Log returns the newest n commits that lead to one, given by id, newest first.
func (r *Repo) Log(ctx context.Context, id string, n int) ([]Logged, error) {
	records, err := r.git.records(ctx, "log", "-z", "--no-show-signature", "--encoding=UTF-8", "--date-order",
		"--format=%H%n%P%n%ct%n%s%n%b", "--max-count="+strconv.Itoa(n), id, "--")
	var commits []Logged
	for _, record := range records {
		if fields := strings.SplitN(record, "\n", 5); len(fields) == 5 {
			seconds, _ := strconv.ParseInt(fields[2], 10, 64) // git prints nothing for a broken date
			commits = append(commits, Logged{fields[0], strings.Fields(fields[1]), time.Unix(seconds, 0), fields[3], fields[4]})
		}
	}
	return commits, err
}

// Origin is where a line was written: the commit, and the line's place in it.
type Origin struct {
	Commit, File string
	Line         int
	Text         string
}

// Blame returns the origins of some lines of a file at a commit, or of all if none is named. It sees
// past changes of spacing. It goes back no further than the commit since, if that is set, and a
// line that is at least as old has no Commit.
func (r *Repo) Blame(ctx context.Context, since, id, file string, lines ...int) ([]Origin, error) {
	args := []string{"blame", "--line-porcelain", "-w", "--root", "--no-textconv", "--no-ignore-revs-file"}
	for _, line := range lines {
		args = append(args, "-L"+strconv.Itoa(line)+",+1")
	}
	if since != "" {
		args = append(args, "^"+since)
	}
	out, err := r.git.text(ctx, append(args, id, "--", file)...)
	var origins []Origin
	atHeader := true
	for line := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case line == "":
		case atHeader:
			number, _, _ := strings.Cut(value, " ")
			n, _ := strconv.Atoi(number)
			origins = append(origins, Origin{Commit: key, Line: n})
		case line[0] == '\t':
			origins[len(origins)-1].Text = line[1:]
		case key == "boundary":
			origins[len(origins)-1].Commit = ""
		case key == "filename":
			if unquoted, err := strconv.Unquote(value); err == nil {
				value = unquoted
			}
			origins[len(origins)-1].File = value
		}
		atHeader = strings.HasPrefix(line, "\t")
	}
	return origins, err
}
