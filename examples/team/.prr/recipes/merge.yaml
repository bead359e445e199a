# The built-in diff review, with specialists for risky folders, go vet as evidence, and a gate.
version: 1
name: merge
description: The review that every pull request must pass.
extends: diff

subject:
  exclude: ["**/*.pb.go", go.sum, "docs/**/*.png"]
  # A binary or a submodule that is not excluded stops the gate, so that a person looks at it.
  unread: any

# These join the inherited panel, and cost nothing when their folders are untouched.
roles:
  security:
    title: Security reviewer
    group: panel
    if: changed("auth/**", "payments/**")
    persona: {file: security.md}
  database:
    title: Database reviewer
    group: panel
    if: changed("migrations/**")
    persona: You check that a migration locks no busy table, and that the old version of the service survives it.

steps:
  - id: vet
    before: opening
    if: changed("**/*.go")
    command: {argv: [go, vet, ./...], allow-failure: true}

  - id: evidence
    before: opening
    truncate: {text: "{{ .steps.vet.stderr }}", max-chars: 4000}

  # An inherited step: only its prompt changes.
  - id: opening
    dispatch:
      prompt: |
        {{ if ne .steps.vet.exit_code 0 -}}
        go vet complains. Report a complaint only if you can say what it breaks.
        {{ data "go vet" .steps.evidence.text }}
        {{- end }}

  # Whatever would block the merge gets a second look, in a call of its own.
  - id: recheck
    judge: {of: ruling, by: judge, each: .rank >= high}

drop-if: .rank == low && .status == "contested"

gate:
  - fail-if: any(findings, .rank >= high)
    message: Fix the serious findings, or ignore them with a reason.
  - warn-if: subject.added > 800
    message: This adds {{ .subject.added }} lines. Can it be split?

limits: {calls: 60}
