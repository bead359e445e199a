package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/zricethezav/gitleaks/v8/config"
)

const genericID = "generic-api-key"

// ownRules cover the keys of model services that gitleaks knows only beside a name such as api_key.
const ownRules = `
[[rules]]
id = "openrouter-api-key"
regex = '''\b(sk-or-v1-[0-9a-f]{64})\b'''
entropy = 3
keywords = ["sk-or-v1-"]

[[rules]]
id = "model-api-key"
regex = '''\b(sk-(?:[a-z]+[0-9]*-){0,2}[A-Za-z0-9_-]{0,100}[A-Za-z0-9]{30}[A-Za-z0-9_-]*)'''
entropy = 3.3
keywords = ["sk-"]

[[rules]]
id = "model-api-token"
regex = '''\b(sk-[A-Za-z0-9_-]{40,})'''
entropy = 4.5
keywords = ["sk-"]
`

// unusedRules are left out: privateKeys and curlLogins do the work of the first two, and the others are too loose
// for a text whose file name is unknown.
var unusedRules = []string{"private-key", curlUserID, "hashicorp-tf-password", "kubernetes-secret-yaml"}

// A ruleSet knows every rule's keywords, and reads the rest of a rule only when one of them occurs.
// Parsing the whole rule file would take longer than screening a usual diff.
type ruleSet struct {
	// rules are in order of precedence.
	rules []*rule
	// allowed is the allowlist of all rules.
	allowed func() *allowlist
	// byPair gives, for the first two bytes of a keyword, an index into groups. Group 0 is empty.
	byPair [1 << 14]uint8
	groups [][]keyword
	// lower maps a byte to lower-case ASCII, or else to zero.
	lower [256]byte
}

type keyword struct {
	text string
	rule int
}

var rules = sync.OnceValue(newRuleSet)

func newRuleSet() *ruleSet {
	const separator = "\n[[rules]]\n"
	sections := strings.Split(config.DefaultConfig, separator)
	head := sections[0]
	set := &ruleSet{groups: [][]keyword{nil}, allowed: sync.OnceValue(func() *allowlist {
		return &mustParse[struct{ Allowlist allowlist }](head).Allowlist
	})}
	for b := range byte(128) {
		set.lower[b] = b
		if 'A' <= b && b <= 'Z' {
			set.lower[b] += 'a' - 'A'
		}
	}
	var generic string
	for _, section := range append(sections[1:], strings.Split(ownRules, separator)[1:]...) {
		switch id := idOf(section); {
		case id == genericID:
			generic = section
		case !slices.Contains(unusedRules, id):
			set.add(section)
		}
	}
	set.add(generic) // last, since any other rule names the kind better
	return set
}

func (set *ruleSet) add(section string) {
	for _, word := range keywordsOf(section) {
		group := &set.byPair[set.pair(word[0], word[1])]
		if *group == 0 {
			*group = uint8(len(set.groups))
			set.groups = append(set.groups, nil)
		}
		set.groups[*group] = append(set.groups[*group], keyword{word, len(set.rules)})
	}
	set.rules = append(set.rules, newRule(section))
}

func (set *ruleSet) pair(a, b byte) int { return int(set.lower[a])<<7 | int(set.lower[b]) }

// eachKeyword reports every occurrence of a keyword, in any case, from first to last.
func (set *ruleSet) eachKeyword(text string, visit func(rule, start, end int)) {
	for i := 0; i+1 < len(text); i++ {
		group := set.byPair[set.pair(text[i], text[i+1])]
		if group == 0 {
			continue
		}
		for _, k := range set.groups[group] {
			n := 2
			for n < len(k.text) && i+n < len(text) && set.lower[text[i+n]] == k.text[n] {
				n++
			}
			if n == len(k.text) {
				visit(k.rule, i, i+n)
			}
		}
	}
}

// idOf and keywordsOf rely on the layout of the generated rule file. A test holds them to a full parse.
func idOf(section string) string { return between(section, `id = "`, `"`) }

func keywordsOf(section string) []string {
	var words []string
	for i, piece := range strings.Split(between(section, "\nkeywords = [", "]"), `"`) {
		if i%2 == 1 {
			words = append(words, piece)
		}
	}
	return words
}

func between(text, before, after string) string {
	_, rest, _ := strings.Cut(text, before)
	inside, _, _ := strings.Cut(rest, after)
	return inside
}
