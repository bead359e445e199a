package forge

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

const (
	maxReasonChars = 300
	maxReplyChars  = 4000
	// maxReplies bounds the replies of one thread that a recheck is given. The latest are kept.
	maxReplies = 20
)

// Conversation is what a pull request has to tell the next review.
type Conversation struct {
	// Previous is nil if there is no memory to build on, and Note then says why.
	Previous *schema.Memory
	Note     string
	Waivers  []schema.Waiver
	Disputes []schema.Reply

	page    *page
	refused []refusedWaiver
}

// refusedWaiver is a request to waive a finding that did not count.
type refusedWaiver struct {
	finding, who, why string
	comment           int64
}

// Read returns a recipe's conversation on a pull request. It writes nothing.
func Read(ctx context.Context, f Forge, pull Pull, recipe string, authorMayWaive bool) (*Conversation, error) {
	p, err := readPage(ctx, f, recipe, pull)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f, err)
	}
	c := &Conversation{page: p}
	var why string
	if c.Previous, why = p.recall(); c.Previous == nil {
		c.Note = why + ", so this is a full review."
		return c, nil
	}
	l := listener{Conversation: c, authorMayWaive: authorMayWaive, mayPush: map[User]bool{}}
	for _, k := range p.known {
		if k.ID == "" {
			continue
		}
		if err := l.listen(ctx, k); err != nil {
			return nil, fmt.Errorf("%s: checking who may waive a finding: %w", f, err)
		}
	}
	return c, nil
}

// heard returns the last comment of a thread that was read before the review, or 0.
func (c *Conversation) heard(thread *findingThread) int64 {
	for _, read := range c.page.threads {
		if read.ID == thread.ID && read.Path != "" {
			return read.Comments[len(read.Comments)-1].ID
		}
	}
	return 0
}

// recall returns the memory of the last review, or why there is none.
func (p *page) recall() (*schema.Memory, string) {
	switch {
	case p.summary == nil && p.foreign != "":
		return nil, fmt.Sprintf("The earlier review was posted by %s, not by this token's account (%s)",
			plaintext.Line(p.foreign, maxTitleChars), plaintext.Line(p.account, maxTitleChars))
	case p.summary == nil:
		return nil, "The pull request holds no earlier review"
	case p.summary.Comments[0].Altered:
		return nil, "Someone else may have edited the earlier review's comment"
	case p.last.TooLarge:
		return nil, "The earlier review's memory was too large for its comment"
	case p.last.memory == "" && !p.last.damaged:
		return nil, "The earlier review was posted without a memory"
	}
	previous, err := memory.Unpack(p.last.memory)
	if err != nil || p.last.damaged {
		return nil, "The earlier review's memory is damaged, or from a later version of prr"
	}
	return previous, ""
}

// listener sorts people's comments into waivers and disputes.
type listener struct {
	*Conversation
	authorMayWaive bool
	mayPush        map[User]bool
}

// listen reads the replies in a finding's thread, and the waivers elsewhere that name it.
func (l *listener) listen(ctx context.Context, k *known) error {
	var replies []schema.Reply
	for _, thread := range l.page.threads {
		itsOwn := k.thread != nil && thread.ID == k.thread.ID && thread.Path == k.thread.Path
		for _, comment := range thread.Comments {
			if itsOwn && comment.ID <= k.After || strings.HasPrefix(comment.Body, markerPrefix) {
				continue
			}
			rest, isWaiver := waiverIn(comment.Body)
			name, reason, _ := strings.Cut(rest, " ")
			named := slices.ContainsFunc(l.page.known, func(other *known) bool { return other.Name == name })
			if !named {
				reason = rest
			}
			switch {
			case isWaiver && (name == k.Name && (itsOwn || k.After == 0) || itsOwn && !named):
				// The thread's first comment says which finding the reply is about.
				comment.Altered = comment.Altered || itsOwn && thread.Comments[0].Altered
				if err := l.waive(ctx, k, comment, reason); err != nil {
					return err
				}
			case !isWaiver && itsOwn:
				replies = append(replies, schema.Reply{Finding: k.ID, Who: comment.Author.Name, Text: plaintext.Line(comment.Body, maxReplyChars)})
			}
		}
	}
	l.Disputes = append(l.Disputes, replies[max(0, len(replies)-maxReplies):]...)
	return nil
}

// The command opens a comment, after any quotation of what it replies to.
var waiverStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\A(?:\s*>.*\n)*\s*/prr[ \t]+ignore(?::|\s|\z)`)
})

// waiverIn returns, on one line, what follows "/prr ignore".
func waiverIn(body string) (rest string, found bool) {
	if start := waiverStart().FindString(body); start != "" {
		return strings.Join(strings.Fields(body[len(start):]), " "), true
	}
	return "", false
}

func (l *listener) waive(ctx context.Context, k *known, comment Comment, reason string) error {
	who := comment.Author
	allowed, asked := l.mayPush[who]
	if !asked {
		var err error
		if allowed, err = l.page.forge.MayPush(ctx, who); err != nil && !Denied(err) {
			return err
		}
		l.mayPush[who] = allowed
	}
	var why string
	switch {
	case comment.Altered:
		why = "someone else may have edited the comment or the finding"
	case strings.EqualFold(who.Name, l.page.pull.Author.Name) && !l.authorMayWaive:
		why = "the author of a change cannot waive its findings"
	case !allowed:
		why = "prr could not confirm that they may push to this repository"
	case reason == "":
		why = "a waiver needs a reason"
	default:
		l.Waivers = append(l.Waivers, schema.Waiver{Finding: k.ID, Who: who.Name, Reason: plaintext.Line(reason, maxReasonChars)})
		return nil
	}
	l.refused = append(l.refused, refusedWaiver{k.ID, who.Name, why, comment.ID})
	return nil
}
