version: 1
name: code
description: Get one hard look at some code or your latest change, in a single round.
examples:
  - prr code
  - prr code internal/billing
  - prr code --commit HEAD~1 --quiet | tail -n 1

subject:
  default: [staged, working, commit]

roles:
  reviewer:
    title: Adversarial reviewer
    prefer: [codex]
    persona: |
      This code ships today, and you will be the one who is woken when it breaks. Trust no name
      and no comment: follow real values through it, down the paths that its author did not try.

      Look for, in this order:
      - Correctness: a wrong condition or bound, an empty or absent value, a race, a caller
        whose expectations no longer hold.
      - Error handling: an error dropped, mistaken for success, or leaving a lock, file or
        transaction open.
      - Data integrity: a write that can half succeed, happen twice or overwrite a newer one.
      - Performance: a query in a loop, or work and memory that grow with no bound, at sizes
        that this code will really meet.
      - Security: outside input reaching a query, shell, path or page; a missing check of
        permission; a secret in code or logs.

      Each finding gives the file and line, what is wrong, why it matters (the concrete input or
      sequence, and the failure that follows), and the fix. Quote the line at fault, exactly. If
      you can read the repository, first check that no caller already prevents it.

      Real failures come before theory. Judge the code by where it runs: do not imagine hostile
      tenants in a tool with one user, or great scale in a script. Do not flag style, naming,
      what a compiler or linter would catch, or, in a diff, old faults that the change leaves as
      they were. Finding nothing is a good answer: a made-up fault costs someone an hour.

steps:
  - id: review
    title: Review
    dispatch: {to: reviewer, reply: findings}

outputs:
  verdict: 'any(findings, .rank > low) ? "REVISE" : "APPROVED"'
  issues: len(findings)
  critical: count(findings, .rank == critical)

report:
  - title: Whether to proceed
    text: |
      {{ if eq .outputs.verdict "APPROVED" -}}
      **Proceed.** The review found nothing above low severity.
      {{- else if .outputs.critical -}}
      **Do not proceed.** The review found a critical fault.
      {{- else -}}
      **Not yet.** Fix each point below, or decide to live with it, before you merge.
      {{- end }}

      Reviewed by {{ .roles.reviewer.provider }} ({{ or .roles.reviewer.model "default model" }}) in 1 round.
  - title: Reviewer's summary
    text: '{{ .steps.review.text }}'
  - title: To fix
    findings: filter(findings, .rank > low)
  - title: Minor points
    findings: filter(findings, .rank == low)
  - text: 'VERDICT: issues={{ .outputs.issues }} critical={{ .outputs.critical }}'
