package patch

// spareContext is how many bytes of extra context a whole diff may have, shared among its files.
// It lets a small change come with most of its function.
const spareContext = 24 << 10

// Proportion trims the hunks of one file, out of so many, to the widest context that keeps them
// within twice their usual size plus the file's share of spareContext.
func Proportion(text string, files int) string {
	share := spareContext / max(files, 1)
	if len(text) <= share {
		return text
	}
	hunks := Hunks(text)
	usual := trim(hunks, UsualContext)
	limit := 2*size(usual) + share
	if size(hunks) <= limit {
		return text
	}
	for _, context := range []int{12, 6} {
		if trimmed := trim(hunks, context); size(trimmed) <= limit {
			return format(trimmed)
		}
	}
	return format(usual)
}

func size(hunks []Hunk) (bytes int) {
	for _, h := range hunks {
		for _, line := range h.Lines {
			bytes += len(line.Text) + len("+\n")
		}
	}
	return bytes
}
