package report

import (
	"fmt"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxPathsPerReason and maxReasons abridge the coverage of a large subject. JSON has all of it.
const (
	maxPathsPerReason = 8
	maxReasons        = 12
)

func coverage(r *schema.Result) safe {
	c := r.Coverage
	if len(c.Reviewed)+len(c.Skipped) == 0 {
		return masks(c.Masked)
	}
	total := fmt.Sprintf("Reviewed %d of %s", len(c.Reviewed), plaintext.Count(len(c.Reviewed)+len(c.Skipped), "file"))
	if s := r.Subject; s.Added+s.Removed > 0 {
		total += fmt.Sprintf(" (+%d -%d lines)", s.Added, s.Removed)
	}
	if len(c.Skipped) == 0 {
		return paragraphs(safe(total+"."), masks(c.Masked))
	}
	return paragraphs(safe(total+". Not reviewed:"), skips(c.Skipped), masks(c.Masked))
}

// Unread says in Markdown what reviewers did not see, or is empty if they saw everything.
func Unread(r *schema.Result) string {
	if len(r.Coverage.Skipped)+len(r.Coverage.Masked) == 0 {
		return ""
	}
	return string(coverage(r))
}

func masks(masked []schema.Mask) safe {
	if len(masked) == 0 {
		return ""
	}
	places := map[schema.MaskKind][]string{}
	for _, mask := range masked {
		places[mask.Kind] = append(places[mask.Kind], mask.Place())
	}
	var lines []safe
	for _, kind := range []schema.MaskKind{schema.MaskSecret, schema.MaskBase64} {
		if len(places[kind]) > 0 {
			lines = append(lines, join(": ", firstPaths(places[kind]), inline(kind.Reason())))
		}
	}
	return paragraphs("Reviewers saw a placeholder at:", bullets(lines...))
}

func firstPaths(all []string) safe {
	list := join(", ", each(all[:min(len(all), maxPathsPerReason)], span)...)
	if len(all) > maxPathsPerReason {
		list += safe(fmt.Sprintf(" and %d more", len(all)-maxPathsPerReason))
	}
	return list
}

// skips lists paths by reason, with gaps first so that abridging never hides one behind an exclusion.
func skips(skipped []schema.Skip) safe {
	var reasons []string
	paths := map[string][]string{}
	for _, gap := range []bool{true, false} {
		for _, skip := range skipped {
			if skip.Gap != gap {
				continue
			}
			if paths[skip.Reason] == nil {
				reasons = append(reasons, skip.Reason)
			}
			paths[skip.Reason] = append(paths[skip.Reason], skip.Path)
		}
	}
	var lines []safe
	rest := len(skipped)
	for _, reason := range reasons[:min(len(reasons), maxReasons)] {
		all := paths[reason]
		lines = append(lines, join(": ", firstPaths(all), inline(reason)))
		rest -= len(all)
	}
	if rest > 0 {
		lines = append(lines, safe(fmt.Sprintf("%d more; `--format json` lists them all", rest)))
	}
	return bullets(lines...)
}
