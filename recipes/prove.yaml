version: 1
name: prove
extends: hunt
description: Hunt for bugs, then show each with a test that fails and a fix that makes it pass.
examples:
  - prr prove --branch --test 'go test ./...' --narrow 'go test {folders}'
  - prr prove --branch --test 'python -m pytest'
  - prr prove src/billing --test 'npm test'

inputs:
  test:
    type: string
    min: 1
    description: The command that runs the project's tests, with no shell and no network. It must pass as things are.
  narrow:
    type: string
    default: ""
    description: A quicker command for a new test alone, in which {files} or {folders} stands for the test's.

roles:
  prover:
    title: Prover
    prefer: [claude]
    persona: |
      You turn a reported bug into a failing test, as a maintainer of this project would write it.

      If you can read the repository, first read the code at fault and a test beside it, and follow
      that test's framework, imports and helpers. Use nothing that the project does not already
      depend on. Keep the test small, quick and the same on every run.

steps:
  # As in hunt, unless an earlier review left a finding untried.
  - id: nothing_found
    if: >-
      all(findings, .history == "carried" && (.rank < medium || .proof != "none")) &&
      none(dropped, .rank > low && .ignored_by == "drop-if")

  - id: proof
    title: Proof
    reproduce:
      of: ruling
      by: prover
      each: .rank >= medium
      show: cited
      argv: ["{{ .inputs.test }}"]
      narrow: ["{{ .inputs.narrow }}"]
      tests:
        - "**/*_test.{go,py,js,mjs,cjs,ts}"
        - "**/test_*.py"
        - "**/*.{test,spec}.{js,mjs,cjs,jsx,ts,mts,cts,tsx}"
        - "**/{test,tests,__tests__}/**"
      # Where Go, Python and Node are usually installed, with their packages. A folder that is missing is skipped.
      read:
        - node_modules
        - .venv
        - venv
        - ~/go/pkg/mod
        - ~/sdk
        - ~/.pyenv
        - ~/.local/lib
        - ~/.local/share/uv/python
        - ~/.nvm/versions
        - /opt/hostedtoolcache

# The judge answers for earlier findings, as in hunt, and not the last role.
memory:
  by: judge
