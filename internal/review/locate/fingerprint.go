package locate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/schema"
)

// fingerprint outlives rewording and moved lines. With no quotation it rests on the title.
func fingerprint(f schema.Finding, quotation string) string {
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	sum := sha256.Sum256([]byte(f.File + "\x00" + plain(f.Category) + "\x00" + cmp.Or(quotation, plain(f.Title))))
	return fmt.Sprintf("%x", sum[:8])
}

// signOfCode matches what a remark does not have: an operator, a call, an index, a member or a statement's end.
var signOfCode = lazy.Regexp(`\w.*[=_{}]|[=_{}].*\w|\w.*[+<>|&"].*\w|\pL[(\[]|\pL\.\pL{2}|\w.*;\s*$`)

// denial matches the ways to say outright that there is nothing to quote.
var denial = lazy.Regexp(`(?i)^\PL*(?:n/a\b|none ?[^\pL ]|no (?:\pL+ )?(?:line|code|quot)|not applicable|(?:whole|entire) file)|^\s*\([\pL -]+\)\s*$`)

// saysThereIsNoQuotation tells a remark from a few words that were misquoted.
func saysThereIsNoQuotation(quote string) bool {
	return denial().MatchString(quote) && !signOfCode().MatchString(quote)
}

// mayBeRemark reports whether a quotation may be only a few words about the finding, such as "see the detail".
func mayBeRemark(quote string) bool {
	const maxWords = 8
	return denial().MatchString(quote) ||
		!signOfCode().MatchString(quote) && !strings.ContainsAny(quote, "0123456789") && len(strings.Fields(quote)) <= maxWords
}

// identifying returns the quotation that a finding is known by, or "". A remark in the place of a
// quotation could stand in any finding, so it identifies none.
func (c claim) identifying(h hit, quote string) string {
	switch {
	case h.reading.needle != "":
		return h.reading.text()
	case len(c.readings) == 0 || mayBeRemark(quote):
		return ""
	}
	return barest(c.readings)
}

func (r reading) text() string { return r.needle + strings.Join(r.rest, "") }

// QuoteFingerprint is the fingerprint made from a finding's quotation even if that is only a remark.
// Ignore files hold such fingerprints, which unrelated findings can share.
func QuoteFingerprint(f schema.Finding) string {
	all, _ := readings(f.Quote)
	if len(all) == 0 {
		return f.Fingerprint
	}
	return fingerprint(f, barest(all))
}

// Aliases returns other fingerprints that ignore files and comments may hold for the same quotation:
// taken as it stands, taken as one that was not found, or with its secret named as another kind.
// screen is the one that hid the finding's secrets, or nil.
func Aliases(f schema.Finding, screen *secret.Screen) (aliases []string) {
	all, _ := readings(f.Quote)
	i := slices.IndexFunc(all, func(r reading) bool { return fingerprint(f, r.text()) == f.Fingerprint })
	if i < 0 {
		return nil
	}
	texts := append(screen.OtherSpellings(all[i].text()), all[0].text())
	if all[i].repaired {
		texts = append(texts, barest(all))
	}
	for _, text := range texts {
		aliases = append(aliases, fingerprint(f, text))
	}
	return aliases
}
