package steps

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABoldNoteBecomesOverdue(t *testing.T) {
	const text = "**[CONTESTED]** One node."
	assert.Contains(t, newDraft(text).next(text).next(text).overdue(), "One node.")
}
