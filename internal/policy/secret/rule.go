package secret

import (
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"example.com/prr/internal/base/lazy"
)

const (
	// namePrefix lets a match start before its keyword. It changes no secret and makes matching
	// many times slower, so it is cut from the patterns and applied to the matches.
	namePrefix       = `[\w.-]{0,50}?`
	namePrefixLength = 50
	// assignment is in the rules that know a secret only by the name that it is given.
	assignment = `(?:=|>|:{1,3}=|`
	// ending is what gitleaks wants after a secret. Any may also end a URL's parameter, and one with a
	// form of its own needs only not to go on, as a word or as a call.
	ending          = `(?:[\x60'"\s;]|`
	parameterEnding = `(?:[\x60'"\s;&]|`
	widerEnding     = `(?:[^\w(=+-]|`
	// lastSign ends gitleaks' list of signs. What it allows after one is too little for an indented next line.
	lastSign, orWrappedSign = `|\?=|,)`, `|\?=|,|[=:] ?\r?\n[ \t]{1,16})`
	// jwtBytes would take the backslash of the escape after a token. inEscapes reads those within one.
	jwtBytes, plainJWTBytes = `\/\\_-]`, `\/_-]`
	// encodedJWTBytes would take the end of the line as well.
	encodedJWTBytes, plainEncodedJWTBytes = `\/\\_+\-\r\n]`, `\/_+\-]`
)

// wholeMatchRules have groups that hold only a piece of the secret.
var wholeMatchRules = []string{"jwt-base64", "microsoft-teams-webhook"}

type rule struct {
	id         string
	far        bool
	definition func() *definition
	// stretch gives the length of a run of token bytes that every match holds. It costs far less than pattern.
	stretch func() int
	pattern func() *regexp.Regexp
}

type definition struct {
	Regex       string
	SecretGroup int
	Entropy     float64
	Allowlists  []*allowlist
}

func newRule(section string) *rule {
	r := &rule{id: idOf(section)}
	r.far = slices.Contains(farRules, r.id)
	r.definition = sync.OnceValue(func() *definition {
		d := mustParse[struct{ Rules []*definition }]("[[rules]]\n" + section).Rules[0]
		d.Regex = strings.NewReplacer(namePrefix, "", lastSign, orWrappedSign, jwtBytes, plainJWTBytes, encodedJWTBytes, plainEncodedJWTBytes).Replace(d.Regex)
		if r.id == "aws-amazon-bedrock-api-key-short-lived" {
			d.Regex += `[A-Za-z0-9+/]*={0,2}` // gitleaks matches only the start that all such keys share
		}
		if isCurl(r.id) {
			d.Regex = curlLead().ReplaceAllString(d.Regex, "")
		}
		if slices.Contains(wholeMatchRules, r.id) {
			d.Regex = "(" + d.Regex + ")"
		}
		branches := strings.SplitAfter(d.Regex, ending)
		for i, branch := range branches {
			wider := widerEnding
			if strings.Contains(branch, assignment) {
				wider = parameterEnding
			}
			branches[i] = strings.Replace(branch, ending, wider, 1)
		}
		d.Regex = strings.Join(branches, "")
		return d
	})
	r.stretch = sync.OnceValue(func() int {
		tree, err := syntax.Parse(r.definition().Regex, syntax.Perl)
		if err != nil {
			panic(fmt.Sprintf("built-in secret rule %s: %v", r.id, err))
		}
		return stretchOf(tree).longest
	})
	r.pattern = lazy.Regexp(r.definition().Regex)
	return r
}

// mustParse reads rules that are part of the program, and that a test has read already.
func mustParse[T any](source string) *T {
	var value T
	if err := toml.Unmarshal([]byte(source), &value); err != nil {
		panic(fmt.Sprintf("built-in secret rules: %v", err))
	}
	return &value
}

// find returns the rule's secrets in text[from:to].
func (r *rule) find(text string, from, to int, global func() *allowlist) []span {
	var spans []span
	d := r.definition()
	for from < to {
		match := r.pattern().FindStringSubmatchIndex(text[from:to])
		if match == nil {
			break
		}
		start, end := secretOf(match, d.SecretGroup)
		start, end = from+start, from+end
		c := candidate{
			secret: text[start:end],
			match:  text[nameBytes.skipBack(text, from+match[0], namePrefixLength) : from+match[1]],
		}
		hasName := start > from+match[0]
		from += max(1, match[1])
		if entropy(c.secret) <= d.Entropy || strings.ContainsAny(c.secret, "\r\n") || r.mistakes(text[:start], c) ||
			global().allows(c) || slices.ContainsFunc(d.Allowlists, c.allowedBy) {
			if hasName {
				from = start // what was taken for a value may be the next name
			}
			continue
		}
		c.secret = strings.TrimRight(c.secret, ".") // a name may end a sentence
		mayBeName := r.id == genericID || isCurl(r.id) && !meaningless(c.secret)
		spans = append(spans, span{start: start, end: end, kind: r.id, onlyHere: mayBeName && isName(c) || r.mistakes(text[:start], c)})
	}
	return spans
}

// codeName matches names such as testRSA2048PrivateKey and s.ReadUint16LengthPrefixed.
var codeName = sync.OnceValue(func() *regexp.Regexp {
	const word = `[A-Z][a-z]{4,}\w*`
	return regexp.MustCompile(`^[A-Za-z_][\w.]*(?:Keys?|Tokens?)$|^[A-Za-z_]\w{0,15}\.\w*` + word + word + `$`)
})

// mistakes reports whether a loose rule has matched plain code. To gitleaks that costs one false
// report; here it would hide the name from the reviewers wherever it is used.
func (r *rule) mistakes(before string, c candidate) bool {
	if r.id != genericID && r.id != "vault-service-token" {
		return false
	}
	isChecksum := strings.HasSuffix(before, " h1:") // in go.sum
	isLiteral := before != "" && strings.IndexByte("\"'`=", before[len(before)-1]) >= 0
	name, _, _ := strings.Cut(c.match, c.secret)
	isCode := !isLiteral && codeName().MatchString(c.secret) && identifierPattern().MatchString(c.secret) && !passwordName().MatchString(name)
	// After an empty variable, the next line is an assignment of its own.
	isEmptyToo := strings.HasSuffix(c.secret, "=") && strings.Contains(c.secret, "_") && c.secret == strings.ToUpper(c.secret)
	isNextLine := strings.HasSuffix(strings.TrimRight(before, " \t"), "\n") && strings.HasSuffix(strings.TrimSpace(before), "=") &&
		(isEmptyToo || strings.Contains(strings.TrimRight(c.secret, "="), "=") || strings.HasSuffix(c.match, `="`) || strings.HasSuffix(c.match, "='"))
	return isChecksum || isCode || r.id == genericID && isNextLine
}

// secretOf picks the given group, else the first that matched, else the whole match.
func secretOf(match []int, group int) (start, end int) {
	for i := 2 * max(1, group); i < len(match); i += 2 {
		if match[i] < match[i+1] {
			return match[i], match[i+1]
		}
	}
	return match[0], match[1]
}

// entropy is in bits a byte.
func entropy(value string) float64 {
	var counts [256]int32
	for i := range len(value) {
		counts[value[i]]++
	}
	var bits float64
	for i := range len(value) {
		if count := counts[value[i]]; count > 0 {
			share := float64(count) / float64(len(value))
			bits -= share * math.Log2(share)
			counts[value[i]] = 0
		}
	}
	return bits
}

type candidate struct{ secret, match string }

func (c candidate) allowedBy(a *allowlist) bool { return a.allows(c) }

// An allowlist names the matches that are no secrets, such as examples and variables.
type allowlist struct {
	RegexTarget string
	Regexes     []string
	Stopwords   []string

	compile  sync.Once
	patterns []*regexp.Regexp
}

func (a *allowlist) allows(c candidate) bool {
	// What else is on the line is its author's choice, as an allow-comment is.
	if a.RegexTarget == "line" {
		return false
	}
	secret := strings.ToLower(c.secret)
	if slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(secret, word) }) {
		return true
	}
	a.compile.Do(func() {
		for _, source := range a.Regexes {
			a.patterns = append(a.patterns, regexp.MustCompile(source))
		}
	})
	target := c.secret
	if a.RegexTarget == "match" {
		target = c.match
	}
	return slices.ContainsFunc(a.patterns, func(p *regexp.Regexp) bool { return p.MatchString(target) })
}
