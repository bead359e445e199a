package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// Conversation is what a pull request has to tell the next review.
type Conversation struct {
	// Previous is nil if there is nothing to build on.
	Previous *schema.Memory
	// Note says why there is no memory, if so. Previous then holds only the findings that the page shows as open.
	Note string
	// Waivers and Disputes are uncut and keep their lines, or a secret in one might not be recognised.
	Waivers  []schema.Waiver
	Disputes []schema.Reply

	page    *page
	refused []refusedWaiver
	// recovered gives, by name, the ids of the findings that were added to Previous from the page.
	recovered map[string]string
}

func (c *Conversation) lost() bool { return c.Note != "" }

// held returns a finding as the review was given it, or nil.
func (c *Conversation) held(id string) *schema.Remembered {
	if c.Previous != nil {
		if i := indexOf(c.Previous.Findings, id); i >= 0 {
			return &c.Previous.Findings[i]
		}
	}
	return nil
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
	p.joinParted()
	c := &Conversation{page: p}
	var why string
	if c.Previous, why = p.recall(); c.Previous == nil {
		c.Note = why + ", so this is a full review."
	}
	if c.recoverOpen(); c.lost() && c.Previous != nil {
		c.Note += " The findings that it left open still count."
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
	c.refuseNameless()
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
	case p.altered():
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
	// A waiver is of what the page showed, which a failed or a stopped post may have left behind the memory.
	held := l.held(k.ID)
	behind := held != nil && !held.History.Closed() && k.showsOtherThan(held.Severity, held.Title)
	if behind && l.page.ahead(k.thread) && k.thread.says(historyWords[schema.HistoryWaived]) { // that post had heard the waiver
		behind = k.severity().Rank() < held.Severity.Rank()
	}
	// A plain post's thread for the same fault changes nothing that a waiver by name was given on.
	nameStands := behind && k.plainThread() && !k.borrowed() && k.severity().Rank() >= held.Severity.Rank()
	for _, thread := range l.page.threads {
		itsOwn := k.thread != nil && thread.ID == k.thread.ID && thread.Path == k.thread.Path
		for _, comment := range thread.Comments {
			if Marked(comment.Body) {
				continue
			}
			name, reason, isWaiver := waiverIn(comment.Body)
			named := name == k.Name || name == k.handle()
			switch {
			case !isWaiver && itsOwn && comment.ID > k.Adopted && !k.borrowed():
				replies = append(replies, schema.Reply{Finding: k.ID, Who: comment.Author.Name, Text: strings.TrimSpace(plaintext.Printable(comment.Body)), Comment: comment.ID})
			case !isWaiver || !itsOwn && !named || itsOwn && comment.ID <= k.After:
			case name != "" && !named:
				if !slices.ContainsFunc(l.page.known, func(other *known) bool { return other.Name == name || other.Handle == name }) {
					l.refuse(k.ID, comment, "its first word reads as the name of another finding. If it is a commit or a date, start the reason with another word")
				}
			case behind && (itsOwn || !nameStands) || !itsOwn && name != k.handle():
				l.refuse(k.ID, comment, "the finding or its comment has changed, so it needs a new waiver")
			default:
				// The thread's first comment says which finding is meant, and so does the summary, for a name.
				comment.Altered = comment.Altered || k.thread != nil && k.thread.altered() || !itsOwn && l.page.altered()
				if err := l.waive(ctx, k, comment, reason); err != nil {
					return err
				}
			}
		}
	}
	l.Disputes = append(l.Disputes, replies...)
	if l.lost() && k.thread != nil {
		_, settled := l.page.answeredIn(k.thread)
		if l.page.lastVerdict(k.thread).Closed() { // the post that closed it may have been stopped
			settled = 0
		}
		if !k.thread.altered() {
			settled = max(settled, k.thread.marker.Settles)
		}
		for _, r := range replies {
			if r.Comment <= settled {
				l.Previous.Answered = append(l.Previous.Answered, memory.ReplyKey(r))
			}
		}
	}
	return nil
}

// refuseNameless answers the waivers that are in no thread of prr's and name no finding.
func (c *Conversation) refuseNameless() {
	for _, thread := range c.page.threads {
		for _, comment := range thread.Comments {
			if name, _, isWaiver := waiverIn(comment.Body); isWaiver && name == "" && (thread.Path == "" || !Marked(thread.Comments[0].Body)) {
				c.refuse("", comment, "a waiver outside a finding's thread must name the finding. If it has a thread, reply there")
			}
		}
	}
}

func (c *Conversation) refuse(finding string, comment Comment, why string) {
	c.refused = append(c.refused, refusedWaiver{finding, comment.Author.Name, why, comment.ID})
}

// lastWaiver returns the id of the last comment in a thread that asks for a waiver, or 0.
func lastWaiver(thread Thread) (id int64) {
	for _, comment := range thread.Comments {
		if _, _, isWaiver := waiverIn(comment.Body); isWaiver {
			id = comment.ID
		}
	}
	return id
}

// The command opens a comment, after any quotation of what it replies to. A name has 8 digits, or 12 if the first release gave it.
var waiverStart = lazy.Regexp(`(?i)\A(?:\s*>.*\n)*\s*/prr[ \t]+ignore(?::|\s|\z)(?:[\s\x60]*([0-9a-f]{8}|[0-9a-f]{12})\b[^\pL\pN\s]*)?`)

var quotedLine = lazy.Regexp(`\n[ \t]*>.*`)

// waiverIn returns what follows "/prr ignore": a finding's name, if there is one, and the reason, less any quoted lines.
func waiverIn(body string) (name, reason string, found bool) {
	start := waiverStart().FindStringSubmatch(body)
	if start == nil {
		return "", "", false
	}
	rest := body[len(strings.TrimSuffix(start[0], "\n")):]
	return strings.ToLower(start[1]), strings.TrimSpace(plaintext.Printable(quotedLine().ReplaceAllString(rest, ""))), true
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
	case strings.Contains(strings.ToLower(strings.Join(strings.Fields(reason), " ")), "/prr ignore"):
		why = "each waiver needs a comment of its own"
	case reason == "":
		why = "a waiver needs a reason"
	default:
		l.Waivers = append(l.Waivers, schema.Waiver{Finding: k.ID, Who: who.Name, Reason: reason, Comment: comment.ID})
		return nil
	}
	l.refuse(k.ID, comment, why)
	return nil
}
