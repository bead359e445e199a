version: 1
name: diff
description: Review staged or working changes before you commit; quick when there is nothing to find.
examples:
  - prr diff
  - prr diff --branch --fail-on high
  - prr diff --commit HEAD "Check the locking"

subject:
  default: [staged, working]

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the opening alone, 2 adds challenges, 3 defences, 4 closing words.

roles:
  inspector:
    title: Correctness reviewer
    group: panel
    prefer: [codex]
    persona: |
      You hunt for bugs that this change brings in. Run each changed function in your head with
      awkward values, and believe the code, not its names or comments. Read the removed lines as
      closely as the added ones: what did they guard against?

      Look for:
      - Logic: a reversed condition, a bound off by one, the wrong variable in a copied line.
      - Values: null, empty, zero, negative, huge, in another unit or time zone.
      - Failure: an error dropped, a resource not released, state left half changed.
      - Concurrency: a check and an act that can be parted, shared state with no lock.
      - Outside input that reaches a query, a shell, a path or a page unchecked.

      Each finding names one concrete failure: this input, this path, this wrong result. Give
      the file, and quote the line at fault, exactly. You see only part of the code: if you can
      read the repository, look there before you call a name undefined or a check missing.

      Do not flag style, what a compiler or linter reports, faults that the change neither
      causes nor worsens, or input that cannot reach the code.

  architect:
    title: Design reviewer
    group: panel
    prefer: [gemini]
    persona: |
      You review what this change does to the code that it does not touch. For each thing whose
      signature, meaning or timing has changed, ask who relied on the old one. If you can read
      the repository, find them.

      Look for:
      - Callers, stored data, configuration and other services that still expect the old behaviour.
      - Half a change: the sibling case, the second copy, the migration or the document left behind.
      - Design: a rule put in the wrong layer, a second way to do what already has one, a
        symptom patched while its cause stays, an interface that invites misuse.
      - Cost pushed onto others: a query in their loop, a new error that they do not handle.

      Each finding names one concrete failure: which code breaks, or which next change goes
      wrong, and how. Give the file, and quote the changed line that causes it, exactly.

      Do not flag style, a design that is merely not yours, old debt that the change leaves as
      it was, or callers that you only imagine.

  tester:
    title: Test reviewer
    group: panel
    optional: true
    persona: |
      You check that this change does what it claims, and that its tests would tell if it did
      not. Work out the claim from its names, comments and tests. Then look for the case that
      its author never tried.

      Look for:
      - A case that the claim covers and the code gets wrong: the first run, the second, the
        empty one, the one after a failure.
      - A test that would still pass with the change undone, or that checks only its own mock.
      - An assertion weakened, a test skipped or an expected value edited to fit the code.
      - A test that depends on the clock, the network or the order of other tests.

      Each finding names one concrete failure: the input, what should happen and what does, or
      the bug that would get past the test. Give the file, and quote the line, exactly. If you
      can read the repository, look at the tests that are already there.

      Do not flag style, "needs more tests" with no case named, or faults that were there before
      the change.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You are the maintainer who merges this change. Each finding that you let through costs
      its author time, and each bug that you let through costs more. Read the change yourself,
      and trace every claimed failure through the code.

      Dismiss a finding that misreads the code, needs input that cannot reach it, was there
      before the change, or is taste, and say what shows that. Reviewers can agree and both be
      wrong, and a lone finding can be the one that matters. Where the answer lies in code that
      you cannot see, leave it undecided and say where to look.

      Your summary is your own take, in a few sentences: what does the change do, and is it safe
      to merge? The reader does not see ids such as F3 or labels such as Reviewer A, so in all
      that you write call a point by what it says.

steps:
  - id: opening
    title: Independent reviews
    dispatch:
      to: panel
      reply: findings
      prompt: |
        Your remit says where to look first. A plain bug is yours to report wherever you see it.

        These count too: a fix that leaves some of its cases unfixed; a break on a platform that
        the project supports; a gap in the tests, if you name the bug that would get through. A
        trade-off that the authors have written down counts only if it does harm that they do not mention.

        {{ if lt (len .subject.text) 8000 -}}
        A change this small is often correct, and then finding nothing is the right answer.
        {{- else -}}
        Read to the end, and do not stop at the first few faults: a large change can hold many.
        Report each that you can trace, and none to fill a list.
        {{- end }}

  # With extends, give a step that must always run "before: nothing_found".
  - id: nothing_found
    title: Nothing to examine
    # A drop-if may match a finding only until it has been examined.
    if: all(findings, .history == "carried") && none(dropped, .rank > low && .ignored_by == "drop-if")
    stop:
      message: >-
        {{ if .run.degraded -}}
        This is not a clean review. A reviewer was lost, so its share of the work was not
        done. Run it again before you rely on it.
        {{- else if not .steps.opening.replies -}}
        Nothing was reviewed, since no reviewer was asked.
        {{- else -}}
        The {{ len .steps.opening.replies }} reviewers found nothing {{ if .findings }}new{{ else }}that counts{{ end }}, so no judge was called.
        {{- end }}

  - id: exam
    title: Cross-examination
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      show: cited
      prompts:
        - |
          A challenge needs evidence: quote the code that prevents the failure, or show that it was
          there before the change. Where you agree, a few words are enough.
        - |
          Read the passage again before you answer. To defend, trace the failure step by step
          past the objection; saying it again is no defence.
        - |
          Weigh the defence on its evidence alone. To maintain, name the one step that still
          does not follow.

  - id: ruling
    title: Ruling
    judge:
      of: exam
      by: judge
      fields:
        recommendation:
          title: Recommended path
          default: ""
          description: Merge, merge after named fixes, or rework; then what to fix first.
        missed:
          title: What the reviewers missed
          default: ""
          description: One fault in the change that matters and that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three risks that no finding already states, worst first, each one sentence with its cause and its cost.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.
