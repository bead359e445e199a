package locate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"example.com/prr/schema"
)

// fingerprint outlives rewording and moved lines. With no quotation it rests on the title.
func fingerprint(f schema.Finding, quotation string) string {
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	sum := sha256.Sum256([]byte(f.File + "\x00" + plain(f.Category) + "\x00" + cmp.Or(quotation, plain(f.Title))))
	return fmt.Sprintf("%x", sum[:8])
}

// remark matches a few plain words, such as "(whole file)" or "# not applicable", or marks with no words.
var remark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\pL\pN]*(?:[\pL/'-]+[\s,]+){0,7}[\pL/'-]*[\s.…)\]>*/` + "`" + `]*$`)
})

// identifying returns the quotation that a finding is known by, or "". A remark in the place of a
// quotation could stand in any finding, so it identifies none.
func (c claim) identifying(h hit, quote string) string {
	switch {
	case h.reading.needle != "":
		return h.reading.text()
	case len(c.readings) == 0 || remark().MatchString(quote):
		return ""
	}
	return c.readings[len(c.readings)-1].text()
}

func (r reading) text() string { return r.needle + strings.Join(r.rest, "") }

// QuoteFingerprint is the fingerprint made from a finding's quotation even if that is only a remark.
// Ignore files hold such fingerprints, which unrelated findings can share.
func QuoteFingerprint(f schema.Finding) string {
	all, _ := readings(f.Quote)
	if len(all) == 0 {
		return f.Fingerprint
	}
	return fingerprint(f, all[len(all)-1].text())
}
