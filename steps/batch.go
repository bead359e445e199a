package steps

import (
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

// ifItFits returns the whole subject for a role's prompt, or a line that says why not.
func ifItFits(f *runner.Frame, s *schema.Subject, roles ...string) string {
	_, size := f.Room(roles...)
	shown := wholeOf(split(f, s, size))
	if shown == tooLargeToShow {
		f.Warn("the subject is too large for one prompt, so step %s went without it", f.Step())
	}
	return shown
}

func wholeOf(parts []subject.Part) string {
	if len(parts) != 1 {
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
	// partOf holds each finding's part by id; len(parts) stands for none.
	partOf map[string]int
}

type batch struct {
	part     int
	subject  string
	findings []schema.Finding
}

// newBatcher splits as dispatch does, so that providers can reuse the prompts that they have cached.
func newBatcher(f *runner.Frame, s *schema.Subject, roles []string, instructions string) *batcher {
	whole, _ := f.Room(roles...)
	b := &batcher{frame: f, parts: split(f, s, partSize(f, roles, instructions)), partOf: map[string]int{}}
	largest := 0
	for _, part := range b.parts {
		largest = max(largest, len(part.Text))
	}
	b.room = min(whole-largest-len(instructions)-instructionRoom, maxListBytes)
	return b
}

// listRoom leaves a quarter of the room for the reader's own findings, or for what was said in prose.
func (b *batcher) listRoom() int { return b.room / 4 * 3 }

// maxListBytes keeps a list of findings short enough for a model to answer every one.
const maxListBytes = 100_000

func (b *batcher) part(f schema.Finding) int {
	index, known := b.partOf[f.ID]
	if known || len(b.parts) == 1 {
		return index
	}
	index = slices.IndexFunc(b.parts, func(p subject.Part) bool { return p.Holds(f) })
	if index < 0 {
		index = slices.IndexFunc(b.parts, func(p subject.Part) bool { return slices.Contains(p.Paths, f.File) })
	}
	if index < 0 {
		index = len(b.parts)
	}
	b.partOf[f.ID] = index
	return index
}

// batches groups findings by part, and starts another batch wherever the list would outgrow room.
func (b *batcher) batches(findings []schema.Finding, room int, describe func(schema.Finding) string) []batch {
	sorted := slices.SortedStableFunc(slices.Values(findings), func(x, y schema.Finding) int { return b.part(x) - b.part(y) })
	var batches []batch
	used := 0
	for _, f := range sorted {
		size := len(describe(f))
		if last := len(batches) - 1; last < 0 || batches[last].part != b.part(f) || used+size > room {
			batches, used = append(batches, b.batchFor(f)), 0
		} else {
			batches[last].findings = append(batches[last].findings, f)
		}
		used += size
	}
	return batches
}

func (b *batcher) batchFor(f schema.Finding) batch {
	one := batch{part: b.part(f), subject: tooLargeToShow, findings: []schema.Finding{f}}
	if one.part < len(b.parts) {
		one.subject = b.parts[one.part].Text
	} else {
		b.frame.Warn("step %s weighed findings without the subject: it is too large for one prompt, and they cite no part of it", b.frame.Step())
	}
	return one
}

// mostBatches is how many batches short lists of findings can make.
func (b *batcher) mostBatches() int {
	if len(b.parts) == 1 {
		return 1
	}
	return len(b.parts) + 1
}
