# The built-in hunt, with one reader for each area of the repository.
# A changed file in no area stops the gate: give it a reader here, or exclude it.
version: 1
name: areas
description: Each area's reader reviews its own files, by its own rules.
extends: hunt

subject:
  exclude: [go.sum, web/package-lock.json]

roles:
  first: null
  second: null

  # Its rules are the pack in .prr/context/, so that the judge gets them too.
  payments:
    title: Payments reader
    group: readers
    paths: [payments]
    persona: |
      You look for ways in which money is lost, taken twice or sent to the wrong account.
      Give each fault with the sequence that causes it, and quote the line.
  frontend:
    title: Front-end reader
    group: readers
    paths: [web]
    context: [.prr/rules/frontend.md]
    persona: |
      You look for what breaks in a browser: on a slow network, with a keyboard, with hostile text.
      Quote the line at fault, and any rule that it breaks.
  database:
    title: Migrations reader
    group: readers
    paths: [migrations]
    context: [.prr/rules/migrations.md]
    persona: |
      You check that a migration locks no busy table, and that the old version of the service survives it.
      Quote the line at fault, and any rule that it breaks.
  docs:
    title: Docs reader
    group: readers
    paths: [docs, "*.md"]
    context: [.prr/rules/docs.md]
    persona: |
      You follow each page as a new user would, and check what it says against the code.
      Quote the line at fault, and any rule that it breaks.

steps:
  - id: opening
    dispatch: {to: readers}
  - id: further
    dispatch: {to: readers}

gate:
  - fail-if: any(findings, .rank >= high)
    message: Fix the serious findings, or ignore them with a reason.
