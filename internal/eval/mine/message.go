package mine

import (
	"regexp"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/git"
)

const maxWhatChars = 700

// wording is how commit messages, in English, speak of fixes. It is compiled for each use, to keep prr's start quick.
type wording struct {
	reverts, names, mentions, ownNumber *regexp.Regexp
	fix, failure, chore, reshuffle      *regexp.Regexp
	trailer, notSource, notCode         *regexp.Regexp
	directive, cFamily                  *regexp.Regexp
}

func newWording() wording {
	const number = `(?:#|PR |pull request |https://\S+/pull/)(\d{1,6})`
	const reference = `(?:commit |PR |pull request )?\(?(?:(?:https://\S+/commit/)?([0-9a-f]{7,64})|` + number + `)\b`
	re := regexp.MustCompile
	return wording{
		reverts: re(`This reverts commit ([0-9a-f]{7,64})[.,]?|(?m:^Reverts \S*#(\d{1,6})\b)`),
		names: re(`(?i)\b(?:fixes:|fixes commit|(?:regress\w+|introduced|broken?|caused|bug)(?: was)?(?: introduced)?[ -](?:in|by|from|since|with):?|` +
			`(follow[ -]?up[ -](?:to|from)):?) ` + reference),
		mentions:  re(`(?i)\b([0-9a-f]{7,64})\b|` + number + `\b`),
		ownNumber: re(`\A(?:.*\(#(\d+)\)\n|Merge pull request #(\d+))|(?m:^(?:Closes|PR-URL:) ` + number + `$)`),
		fix:       re(`(?i)\b(fix(e[sd])?|bugfix|regression|correct)\b`),
		failure: re(`(?i)\b(bug|regression|crash\w*|panic\w*|leak\w*|(over|under)flow\w*|deadlock\w*|race|hangs?|corrupt\w*|off.by.one|` +
			`use.after.free|double.free|deref\w*|out.of.bounds|wrong(ly)?|incorrect(ly)?|infinite)\b`),
		chore: re(`(?i)\b(typos?|spelling|grammar|wording|docs?|documentation|comments?|readme|changelog|tests?|testing|flaky|examples?|ci|chore|` +
			`lint\w*|clippy|warnings?|builds?|compil\w+|style|format(ting)?|indent\w*|whitespace|unused|tidy\w*|clean-?ups?|deps|bump|release)\b`),
		reshuffle: re(`(?i)\b(renam\w+|(re)?factor\w*|chore|clippy|mov(e[sd]?|ing)|reformat\w*|moderni[sz]e|\w*fmt|prettier|style|lint\w*|whitespace|indent\w*|typos?)\b`),
		trailer:   re(`(?im)^([\w-]+-by:|change-id:|pr-url:|\(cherry picked from).*$|^(closes|fixes|refs?|see|bug):?( +(#\d+|http\S+)[,.]?)+\s*$`),
		notSource: re(`(?i)(^|/)(\.[^/]*|docs?|tests?|testdata|__tests__|spec|examples?|bench\w*|vendor|node_modules)(/|$)|(^|/)[^./]*$|(^|/)test_|[._-](tests?|spec)\.|` +
			`\.(md|rst|txt|adoc|\d|json|ya?ml|toml|lock|mod|sum|csv|svg|html|cmake|am|ac|m4|inc|dic)$`),
		directive: re(`^\s*#\s*(define|undef|include|ifn?def|if|elif|else|endif|pragma|error)\b`),
		cFamily:   re(`\.([ch](pp|xx)?|cc|hh|mm?)$`),
		notCode:   re(`^[\s(){}\[\];,]*$|^\s*(//|/\*|\* |\*/|\*$|# |#$)`),
	}
}

// referencesIn returns what the groups of a pattern hold, for each of its matches.
func referencesIn(pattern *regexp.Regexp, text string) (references []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		references = append(references, strings.ToLower(strings.Join(match[1:], "")))
	}
	return references
}

// numberOf returns #N for the pull request that a commit says that it belongs to, or "".
func (w wording) numberOf(c git.Logged) string {
	if numbers := referencesIn(w.ownNumber, c.Subject+"\n"+c.Body); len(numbers) > 0 {
		return "#" + numbers[0]
	}
	return ""
}

func (w wording) isCode(path, line string) bool {
	return !w.notCode.MatchString(line) || w.cFamily.MatchString(path) && w.directive.MatchString(line)
}

// looksLikeFix goes by the subject, since a body mentions bugs for many reasons.
func (w wording) looksLikeFix(c git.Logged) bool {
	return (w.fix.MatchString(c.Subject) || w.failure.MatchString(c.Subject)) && !w.chore.MatchString(c.Subject)
}

// blamed returns the commits that a message holds responsible, as ids or as numbers of pull requests.
func (w wording) blamed(c git.Logged) (references []string) {
	if w.chore.MatchString(c.Subject) && !w.failure.MatchString(c.Subject) {
		return nil
	}
	for _, match := range w.names.FindAllStringSubmatch(strings.Join(strings.Fields(c.Subject+" "+c.Body), " "), -1) {
		// Most follow-ups only carry a change further.
		if isFollowUp := match[1] != ""; !isFollowUp || w.looksLikeFix(c) {
			references = append(references, strings.ToLower(match[2]+match[3]))
		}
	}
	return references
}

// explanation returns a message's body without its trailers and git's own words.
func (w wording) explanation(c git.Logged) string {
	return strings.Join(strings.Fields(w.trailer.ReplaceAllString(w.reverts.ReplaceAllString(c.Body, ""), "")), " ")
}

// describe words a bug by the commit that mended it.
func (w wording) describe(lead string, c git.Logged) string {
	return plaintext.Line(secret.New(nil).Text(strings.TrimSpace(lead+strings.TrimSuffix(c.Subject, ".")+". "+w.explanation(c))), maxWhatChars)
}
