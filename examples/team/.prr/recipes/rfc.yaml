# Models give scores; the recipe does the counting.
version: 1
name: rfc
description: Put a proposal to a panel, which votes on it.
subject: {default: []}

inputs:
  bar: {type: number, default: 3.5, min: 1, max: 5, description: The mean score that a proposal needs.}

roles:
  operator: {group: panel, persona: "You will be on call for this. How does it fail, and how is it undone?"}
  maintainer: {group: panel, persona: "You will own this in two years. What would be simpler?"}
  customer: {group: panel, persona: "You build on this service. What breaks for you, and what do you gain?"}
  chair: {persona: You chair the design review. Say what the author has to change.}

steps:
  - id: vote
    dispatch:
      to: panel
      quorum: all
      prompt: Argue for or against this proposal, then score it.
      fields:
        score: {type: int, min: 1, max: 5, description: "1 is a veto, 3 needs changes, 5 is ready as it stands."}

  - id: tally
    let:
      values:
        scores: map(steps.vote.replies, .fields.score)
        split: max(values.scores) - min(values.scores) >= 2

  # Only a split vote is worth a discussion. It informs the chair, and changes no score.
  - id: discussion
    if: steps.tally.split
    cross-exam: {of: vote}

  - id: minutes
    judge: {of: discussion, by: chair}

outputs:
  score: mean(steps.tally.scores)

gate:
  - fail-if: 1 in steps.tally.scores
    message: A panelist vetoed it.
  - fail-if: outputs.score < inputs.bar
    message: The mean score is under {{ .inputs.bar }}.

report:
  - title: Vote
    text: |
      {{ range .steps.vote.replies -}}
      - {{ .role }}: {{ .fields.score }}
      {{ end }}
      Mean: {{ printf "%.1f" .outputs.score }}
  - title: Minutes
    text: "{{ .steps.minutes.text }}"
  - title: To change
    if: len(findings) > 0
    findings: findings
