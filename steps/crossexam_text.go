package steps

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"example.com/prr/internal/review/reply"
	"example.com/prr/schema"
)

const discussion = "Above is what you and the others have said. Answer them: say which of their points is strongest, " +
	"which is wrong and why, and what everyone has missed. Change your mind where they are right."

// discuss runs one round over text.
func (e *examination) discuss(ctx context.Context, round int, text schema.Text) ([]response, error) {
	f, latest := e.frame, e.latest()
	var requests []request
	for _, role := range e.record.Roles {
		area := f.Area(e.record.Subject, role)
		instructions, err := area.Frame.Render(text)
		if err != nil {
			return nil, err
		}
		own := slices.DeleteFunc(slices.Clone(e.record.Turns), func(t schema.Turn) bool { return t.Role != role })
		others := slices.DeleteFunc(heardIn(area, latest), func(t schema.Turn) bool { return t.Role == role })
		if !slices.ContainsFunc(others, func(t schema.Turn) bool { return round == 0 || t.Step == f.Step() && t.Round == round }) {
			continue // nobody has said anything that it has not answered
		}
		room, _ := f.Room(role)
		turns, reader := append(own, others...), e.anonymizer.readBy(role)
		// The replies come before the subject, up to a third of the room.
		whole, _ := reader.turns(f, turns, e.maxChars, math.MaxInt)
		shown := ifItFits(f, area.Subject, len(instructions)+min(len(whole)+len(turns)*fenceRoom, room/3), e.record.Roles...)
		said, _ := reader.turns(f, turns, e.maxChars, room-len(shown)-len(instructions)-instructionRoom)
		requests = append(requests, request{role: role, subject: shown, body: []string{said, cmp.Or(strings.TrimSpace(instructions), discussion)}, form: reply.Form{Kind: reply.Text}})
	}
	responses, err := consult(ctx, f, requests)
	for _, r := range responses {
		if r.err == nil {
			turn := r.turn(f.Step(), round+1)
			e.turns, e.record.Turns = append(e.turns, turn), append(e.record.Turns, turn)
		}
	}
	return responses, err
}
