package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/testkit/gitlabtest"
)

const factsRecipe = `version: 1
name: merge
roles:
  reader: {}
  guard: {if: '!changed("vendor/**") && "security" in subject.pr.labels'}
steps:
  - {id: opening, dispatch: {to: [reader, guard], reply: findings}}
`

func TestANewLabelIsANewReviewOnlyWhereLabelsCount(t *testing.T) {
	j := newJob(t, factsRecipe)
	j.reply(`{"findings": []}`)
	j.run(gate+"--pr --post", 0)
	assert.NoFileExists(t, j.temp+"/prompts/opening.guard")

	j.reply(adminFinding)
	j.github.Do(func() { j.github.Title, j.github.Draft = "Another title", true })
	j.run(gate+"--fresh --pr --post", 0)
	j.github.Do(func() { j.github.Labels = []string{"docs", "security"} })
	j.run(gate+"--fresh --pr --post", 1)
	assert.FileExists(t, j.temp+"/prompts/opening.guard")
}

func TestANewTitleIsANewReviewWhereTheSubjectsTitleCounts(t *testing.T) {
	j := newJob(t, strings.Replace(factsRecipe, `"security" in subject.pr.labels`, `subject.title contains "[security]"`, 1))
	j.reply(`{"findings": []}`)
	j.run(gate+"--pr --post", 0)
	j.github.Do(func() { j.github.Title = "[security] Add admins" })
	j.run(gate+"--fresh --pr --post", 0)
	assert.FileExists(t, j.temp+"/prompts/opening.guard")
}

func TestAPullRequestsFactsOutlastAPause(t *testing.T) {
	j := newJob(t, `version: 1
name: merge
steps: [{id: go, ask: {question: "Go?"}}]
report:
  - text: 'Facts [{{ .subject.pr.author }}] [{{ join "+" .subject.pr.labels }}] [{{ .subject.pr.title }}] [{{ .subject.pr.draft }}]'
`)
	const want = "Facts [ana] [a+b c] [Add admins] [true]"
	j.github.Do(func() { j.github.Author, j.github.Labels, j.github.Draft = "ana", []string{"a", "b c"}, true })
	j.run("prr run merge --pr", 4)
	j.github.Do(func() { j.github.Labels, j.github.Draft = nil, false })
	assert.Contains(t, j.run("prr resume last --answer go=yes --format markdown", 0), want)
	assert.Contains(t, j.run("prr run merge --base main --answer go=yes --format markdown", 0), "Facts [] [] [] [false]")

	gitlab := gitlabtest.New(t, "")
	gitlab.Do(func() {
		gitlab.Head, gitlab.Branches["main"] = j.github.Head, j.github.Branches["main"]
		gitlab.Title, gitlab.Author, gitlab.Labels, gitlab.Draft = "Add\nadmins", "ana", []string{"a", "b c"}, true
	})
	assert.Contains(t, j.sh(j.repo.Dir, gitlab.Env(), "prr run merge --pr --answer go=yes --format markdown", 0), want)
}
