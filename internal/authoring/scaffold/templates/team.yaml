# yaml-language-server: $schema=../schemas/recipe.schema.json
#
# A recipe of your own, to change freely. After an edit: prr lint && prr test
version: 1
name: team
description: Two reviewers check each other's findings, then a judge rules on them.

# Each input is a flag: prr team --rounds 1
inputs:
  rounds: {type: int, default: 2, min: 0, max: 3, description: Rounds of cross-examination.}

# prr gives each role a provider, and keeps the model families of a group apart.
roles:
  tester:
    group: panel
    persona: |
      You look for inputs and orders of events that give a wrong result. Name each one, and
      quote the line at fault. Leave style alone. Finding nothing is a good answer.
  operator:
    group: panel
    persona: |
      You will be on call for this. Look for what fails under load, in a deploy or in a
      rollback, and quote the line at fault. Finding nothing is a good answer.
  judge:
    persona: |
      Check each finding against the subject. Dismiss what misreads it or names no failure.

# Steps run from top to bottom. To see them with their calls: prr explain team
steps:
  - id: opening
    dispatch: {to: panel, reply: findings}
  - id: exam
    cross-exam: {of: opening, rounds: inputs.rounds}
  - id: ruling
    judge: {of: exam, by: judge}

# A rule that holds makes prr exit 1.
gate:
  - fail-if: any(findings, .rank >= high)
    message: Fix the high-severity findings, or ignore them with a reason.
