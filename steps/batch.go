package steps

import (
	"cmp"
	"slices"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// instructionRoom is kept free in a prompt for the reply format and a step kind's own words.
const instructionRoom = 4000

// leastListRoom is kept free beside a part of the subject, for the findings that cite it.
const leastListRoom = 3000

// partSize returns the most bytes of the subject that fit in a prompt beside the instructions.
func partSize(f *runner.Frame, roles []string, instructions string) int {
	whole, size := f.Room(roles...)
	return min(size, max(whole-len(instructions)-instructionRoom-leastListRoom, leastListRoom))
}

const tooLargeToShow = "The subject is too large to show again here."

// split returns the parts of a subject. With no subject there is one part, which is empty.
func split(f *runner.Frame, s *schema.Subject, size int) []subject.Part {
	if s == nil {
		return []subject.Part{{}}
	}
	return f.Split(s, size)
}

// splitEvenly makes as many parts as split, but of more equal size, so that no reader gets most of the work.
func splitEvenly(f *runner.Frame, s *schema.Subject, size int) []subject.Part {
	parts, total := split(f, s, size), 0
	if len(parts) < 2 {
		return parts
	}
	for _, part := range parts {
		total += len(part.Text)
	}
	step := size / 10
	for smaller := total/len(parts) + step/2; smaller < size; smaller += step {
		if even := split(f, s, smaller); len(even) <= len(parts) {
			return even
		}
	}
	return parts
}

// ifItFits returns the whole subject for a role's prompt, if it fits beside so many bytes of other text, or a line that says why not.
func ifItFits(f *runner.Frame, s *schema.Subject, beside int, roles ...string) string {
	whole, size := f.Room(roles...)
	shown := wholeOf(split(f, s, min(size, max(whole-beside-instructionRoom, leastListRoom))))
	if shown == tooLargeToShow {
		f.Warn("the subject is too large for one prompt, so step %s went without it", f.Step())
	}
	return shown
}

func wholeOf(parts []subject.Part) string {
	if len(parts) == 0 {
		return "The subject has no file to show."
	}
	if len(parts) > 1 {
		return tooLargeToShow
	}
	return parts[0].Text
}

// batcher hands out findings in batches, each with the part of the subject that they cite.
type batcher struct {
	frame *runner.Frame
	parts []subject.Part
	// room is the bytes that a prompt has for findings.
	room int
	// partOf holds each finding's part by id; len(parts) stands for none, and severalParts for several.
	partOf map[string]int
	whole  *schema.Subject
	// cited is set if every batch gets the passages that it cites, in place of a part.
	cited bool
	// partRoom is the size of the largest part.
	partRoom int
}

// severalParts is the part of a finding that no one part can show, and that gets the passages that it cites.
const severalParts = -1

type batch struct {
	part     int
	subject  string
	findings []schema.Finding
}

// newBatcher splits as dispatch does, so that providers can reuse the prompts that they have cached.
func newBatcher(f *runner.Frame, s *schema.Subject, show extent, roles []string, instructions string) *batcher {
	whole, _ := f.Room(roles...)
	b := &batcher{frame: f, whole: s, parts: split(f, s, partSize(f, roles, instructions)), partOf: map[string]int{}}
	for _, part := range b.parts {
		b.partRoom = max(b.partRoom, len(part.Text))
	}
	b.cited = show == showCited && (len(b.parts) > 1 || b.partRoom > smallSubject)
	b.room = min(whole-b.partRoom-len(instructions)-instructionRoom, maxListBytes)
	return b
}

// listRoom leaves a quarter of the room for the reader's own findings, or for what was said in prose.
func (b *batcher) listRoom() int { return b.room / 4 * 3 }

// maxListBytes keeps a list of findings short enough for a model to answer every one.
const maxListBytes = 100_000

func (b *batcher) part(f schema.Finding) int {
	index, known := b.partOf[f.ID]
	if known || len(b.parts) == 1 || b.cited {
		return index
	}
	index = slices.IndexFunc(b.parts, func(p subject.Part) bool { return p.Holds(f) })
	if index < 0 {
		index = slices.IndexFunc(b.parts, func(p subject.Part) bool { return slices.Contains(p.Paths, f.File) })
	}
	if index < 0 && f.File == "" && f.Line > 0 {
		index = 0 // it cites words that are short enough to be in every part
	}
	if index < 0 {
		index = len(b.parts)
	}
	for i, part := range b.parts {
		if i != index && slices.ContainsFunc(withDuplicates(f), part.Holds) {
			index = severalParts
		}
	}
	if slices.ContainsFunc(withDuplicates(f), func(cited schema.Finding) bool {
		return len(cited.Code) > 0 && !slices.ContainsFunc(b.parts, func(p subject.Part) bool { return p.Holds(cited) })
	}) {
		index = severalParts // only an excerpt has lines that are in no part
	}
	b.partOf[f.ID] = index
	return index
}

// batches groups findings by part, and starts another batch wherever the list would outgrow room.
func (b *batcher) batches(findings []schema.Finding, room int, describe func(schema.Finding) string) []batch {
	sorted := slices.SortedStableFunc(slices.Values(findings), func(x, y schema.Finding) int {
		if b.cited { // so that duplicates meet in one batch
			return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line)
		}
		return b.part(x) - b.part(y)
	})
	var batches []batch
	used := 0
	for _, f := range sorted {
		size := len(describe(f))
		if last := len(batches) - 1; last < 0 || batches[last].part != b.part(f) || used+size > room {
			batches, used = append(batches, batch{part: b.part(f), findings: []schema.Finding{f}}), 0
		} else {
			batches[last].findings = append(batches[last].findings, f)
		}
		used += size
	}
	var divided []batch
	for _, one := range batches {
		divided = append(divided, b.divide(one)...)
	}
	for i := range divided {
		divided[i].subject = b.subjectFor(divided[i])
	}
	return divided
}

func (b *batcher) batchFor(f schema.Finding) batch {
	one := batch{part: b.part(f), findings: []schema.Finding{f}}
	one.subject = b.subjectFor(one)
	return one
}

func (b *batcher) subjectFor(one batch) string {
	switch {
	case b.cited || one.part == severalParts:
		return b.excerpt(one.findings)
	case one.part < len(b.parts):
		return b.parts[one.part].Text
	}
	b.warnUnplaced()
	return tooLargeToShow
}

func (b *batcher) warnUnplaced() {
	b.frame.Warn("step %s weighed findings without the subject: it is too large for one prompt, and they cite no part of it", b.frame.Step())
}

// mostBatches is how many batches short lists of findings can make.
func (b *batcher) mostBatches() int {
	if len(b.parts) == 1 {
		return 1
	}
	return len(b.parts) + 1
}
