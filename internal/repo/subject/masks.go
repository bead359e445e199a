package subject

import (
	"slices"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Masks lists where a subject's parts have a placeholder for text: base64 that they leave out, and
// the lines that hidesSecret knows.
func Masks(s schema.Subject, hidesSecret func(line string) bool) []schema.Mask {
	var masks []schema.Mask
	for _, section := range append([]*section{wordsSection(s.Text, "")}, fileSections(s)...) {
		var secrets []int
		for _, h := range section.hunks {
			for _, line := range h.Lines {
				if hidesSecret(line.Text) {
					secrets = append(secrets, shownNumber(line))
				}
			}
		}
		for _, mask := range []schema.Mask{{Kind: schema.MaskSecret, Lines: secrets}, {Kind: schema.MaskBase64, Lines: section.base64Lines}} {
			if len(mask.Lines) > 0 {
				mask.Path, mask.Lines = section.path, slices.Compact(slices.Sorted(slices.Values(mask.Lines)))
				masks = append(masks, mask)
			}
		}
	}
	return masks
}

// shownNumber is a removed line's old number, and any other line's new one.
func shownNumber(line patch.Line) int {
	if line.Op == patch.Removed {
		return line.Old
	}
	return line.New
}
