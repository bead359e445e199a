# Spends nothing on prose, one cheap call on a trivial change, and a full review on the rest.
version: 1
name: triage
description: Review a change only as deeply as it needs.
extends: diff

roles:
  screener:
    prefer: ["claude:haiku"]
    access: none
    persona: You decide whether a change needs a review. When in doubt, it does.

steps:
  - id: prose_only
    before: opening
    if: 'subject.kind == "diff" && all(subject.files, # endsWith ".md")'
    stop: {message: "Only Markdown changed, so no model was asked."}

  # A diff can talk a model into anything, so code decides which changes it may wave through.
  - id: screen
    before: opening
    if: >-
      subject.kind == "diff" && subject.added + subject.removed <= 30
      && !changed("auth/**", "payments/**", "migrations/**")
    dispatch:
      to: screener
      fields:
        trivial: {type: bool, description: True only if the change cannot alter what the program does.}

  # A step that has not run has zero values, so an unscreened change is never trivial.
  - id: wave_through
    before: opening
    if: steps.screen.fields.trivial
    stop: {message: "Screened as trivial, and not reviewed further."}
