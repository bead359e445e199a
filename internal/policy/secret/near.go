package secret

import (
	"regexp/syntax"
	"strings"
	"unicode"
)

const (
	// reach is how far after its keyword a secret may start. A NuGet entry matches only with its end.
	reach, commandReach = 64, 1000
	// maxBefore and maxToken bound how much of a token is read before and after that.
	maxBefore, maxToken = 256, 16 << 10
)

var (
	tokenBytes  = setOf(letters + digits + `+/=_.~-:%|\`)
	nameBytes   = setOf(letters + digits + "_.-")
	labelBytes  = setOf(letters + digits + "_.- \t")
	quoteBytes  = setOf("'\" \t\r\n\f")
	signBytes   = setOf("=>:|?,")
	leadBytes   = setOf("`'\" \t\r\n\f=")
	valueBytes  = setOf(letters + digits + "_.-=+/")
	endingBytes = setOf("`'\" \t\r\n\f;&\\")
)

// farRules have a keyword that is no part of their match, and may be anywhere in the text.
var farRules = []string{"airtable-personnal-access-token", "facebook-access-token"}

type window struct{ from, to int }

// ruleMatches runs each rule on the text around those of its keywords that could be near a secret.
// Words such as "key" and "sk" are everywhere, so a cheap test of the place comes first.
func ruleMatches(text string) []span {
	set := rules()
	var windows [][]window
	set.eachKeyword(text, func(index, start, end int) {
		r := set.rules[index]
		if !r.far && !isCurl(r.id) && !r.worthTrying(text, start, end) {
			return
		}
		if windows == nil {
			windows = make([][]window, len(set.rules))
		}
		windows[index] = r.cover(windows[index], text, start, end)
	})
	var spans []span
	for index, list := range windows {
		for _, w := range list {
			spans = append(spans, set.rules[index].find(text, w.from, w.to, set.allowed)...)
		}
	}
	return spans
}

func (r *rule) worthTrying(text string, start, end int) bool {
	if r.id == genericID {
		return assignsRandomValue(text, end)
	}
	need := r.stretch()
	for at := tokenBytes.skipBack(text, start, need); at < min(len(text), end+reach); {
		next := tokenBytes.skip(text, at, need)
		if next-at == need {
			return true
		}
		at = next + 1
	}
	return false
}

// cover adds the surroundings of a keyword to windows, which are in order and apart.
func (r *rule) cover(windows []window, text string, start, end int) []window {
	const endingLength = 2
	if r.far {
		return []window{{0, len(text)}}
	}
	to := end + reach
	if isCurl(r.id) {
		to = commandEnd(text, end)
	} else if r.id == "nuget-config-password" {
		to = end + commandReach
	}
	last := len(windows) - 1
	if last >= 0 && min(to, len(text)) <= windows[last].to-endingLength {
		return windows
	}
	if strings.Contains(r.definition().Regex, assignment) && r.id != genericID {
		start = max(0, start-reach) // the keyword may be in the value, after the name
	}
	from := max(0, tokenBytes.skipBack(text, start, maxBefore)-1)
	to = min(len(text), tokenBytes.skip(text, min(to, len(text)), maxToken)+endingLength)
	if last >= 0 && from <= windows[last].to {
		windows[last].to = max(windows[last].to, to)
		return windows
	}
	return append(windows, window{from, to})
}

// assignsRandomValue is true wherever the generic rule could match after a keyword that ends at
// from. That rule is the dearest to build and to run, and its keywords are the commonest.
func assignsRandomValue(text string, from int) bool {
	const maxLabel, maxQuotes, maxSign, maxLead, leastEntropy, leastLength = 20, 3, 4, 24, 3.5, 12
	const sampleLength = 160 // a longer value is judged by its start
	sign := quoteBytes.skip(text, labelBytes.skip(text, from, maxLabel), maxQuotes)
	lead := signBytes.skip(text, sign, maxSign)
	if lead == sign {
		return false
	}
	start := leadBytes.skip(text, lead, maxLead)
	end := valueBytes.skip(text, start, sampleLength)
	value := text[start:end]
	return len(value) >= leastLength && (end == len(text) || endingBytes[text[end]] || len(value) == sampleLength) &&
		strings.ContainsAny(value, digits+"=+/") && entropy(value) > leastEntropy
}

// A stretch tells how many token bytes in a row every match of a pattern has.
type stretch struct {
	longest int
	// whole says that matches have no other bytes, so that neighbours add up.
	whole bool
}

func stretchOf(re *syntax.Regexp) stretch {
	switch re.Op {
	case syntax.OpLiteral:
		if strings.IndexFunc(string(re.Rune), func(r rune) bool { return !tokenRange(r, r) }) < 0 {
			return stretch{len(re.Rune), true}
		}
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if !tokenRange(re.Rune[i], re.Rune[i+1]) {
				return stretch{}
			}
		}
		return stretch{1, true}
	case syntax.OpCapture, syntax.OpPlus:
		return stretchOf(re.Sub[0])
	case syntax.OpRepeat:
		if sub := stretchOf(re.Sub[0]); sub.whole {
			return stretch{sub.longest * re.Min, true}
		}
	case syntax.OpAlternate:
		least := stretchOf(re.Sub[0])
		for _, alternative := range re.Sub[1:] {
			sub := stretchOf(alternative)
			least = stretch{min(least.longest, sub.longest), least.whole && sub.whole}
		}
		return least
	case syntax.OpConcat:
		return stretchOfAll(re.Sub)
	}
	return stretch{}
}

func stretchOfAll(parts []*syntax.Regexp) stretch {
	all, run := stretch{whole: true}, 0
	for _, part := range parts {
		sub := stretchOf(part)
		if sub.whole {
			run += sub.longest
		} else {
			all.whole, run = false, 0
		}
		all.longest = max(all.longest, run, sub.longest)
	}
	return all
}

func tokenRange(lo, hi rune) bool {
	if lo == hi && lo > unicode.MaxASCII {
		return lo == 'ſ' || lo == '\u212a' // what (?i) adds for s and k; no key has them
	}
	for r := lo; r <= hi; r++ {
		if r > unicode.MaxASCII || !tokenBytes[r] {
			return false
		}
	}
	return true
}
