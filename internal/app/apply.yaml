# The recipe behind prr pick --as changes. Its subject is the findings that the person kept.
version: 1
name: apply
roles:
  executor:
    title: Executor
    prefer: [codex]
    persona: |
      You fix the findings of a review in a working tree that may hold someone's unfinished work.
      Read the code first, since it may have moved. Make the smallest change that removes each fault,
      and touch nothing else. If a finding is wrong or already fixed, leave the code alone and say so.
steps:
  - id: fix
    title: Make the changes
    execute: {by: executor, prompt: Fix each of these findings.}
report:
  - title: What the executor says
    text: "{{ .steps.fix.text }}"
  - title: Changed, and not committed
    text: |
      {{ range .steps.fix.files }}- {{ . }}
      {{ else }}Nothing was changed.{{ end }}
outputs:
  diff: steps.fix.diff
