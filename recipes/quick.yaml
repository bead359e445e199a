version: 1
name: quick
description: Put a question, as typed, to two models at once, with no review and no judge.
examples:
  - prr quick "When is a partial index better than a composite one?"
  - prr quick --provider codex "What does git rerere do?"
  - prr gemini "What causes EADDRNOTAVAIL?"

subject:
  default: []
  attach: false

roles:
  first:
    title: First answer
    group: panel
    prefer: [codex]
  # Optional, so that one provider is asked once.
  second:
    title: Second answer
    group: panel
    prefer: [gemini]
    optional: true

# With no judge and no findings, the default report is just the answers.
steps:
  - id: opening
    title: Answers
    dispatch:
      to: panel
      subject: none
      prompt: "{{ .subject.text }}"
