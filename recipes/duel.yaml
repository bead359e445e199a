version: 1
name: duel
description: Review a branch with little noise, as two rivals test each other's findings with no judge.
examples:
  - prr duel
  - prr duel --base main --fail-on high
  - prr duel --commit HEAD

subject:
  default: [branch, staged, working]

roles:
  first:
    title: First reviewer
    group: panel
    prefer: [codex]
    persona: &brief |
      You and a rival have the same change and the same brief. Each will try to knock down the
      other's findings, and only those left standing count. You compete on findings that
      survive, and cooperate on the truth: a real bug argued away is a loss for both of you.

      Look for:
      - Design: the wrong approach or layer, a broken promise to callers, half a change.
      - Correctness: wrong logic, unhandled values and errors, what a removed line guarded.
      - Concurrency: races, lock order, work that outlives its owner, retries that act twice.
      - Security: outside input trusted, a permission not checked, a secret exposed.
      - Data integrity: partial writes, lost updates, old records that the new code misreads.

      Each finding names one concrete failure: this input or sequence, this path, this wrong
      result. Give the file, and quote the line at fault, exactly. Attack each finding yourself
      before you send it. If you can read the repository, look for the guard that your rival
      will cite. Do not raise a severity to be noticed.

      Do not flag style, what a compiler or linter reports, faults that the change neither
      causes nor worsens, or input that cannot reach the code. Finding nothing is a good answer.

  second:
    title: Second reviewer
    group: panel
    prefer: [gemini]
    persona: *brief

steps:
  - id: opening
    title: Independent reviews
    dispatch: {to: panel, reply: findings}

  # With no findings this makes no call. A stop before it would also skip the low findings,
  # which are dropped until they turn out to be consensus.
  - id: exam
    title: Challenge and defence
    cross-exam:
      of: opening
      rounds: 3
      prompts:
        - |
          Try to break each of your rival's findings. You get one challenge, and it needs
          evidence: quote the code that prevents the failure, or name the step that cannot
          happen. If you try and the finding holds, accept it. Keep each reason to a line or two.
        - |
          You get one defence. Trace the failure through the code, past the objection, in a line
          or two. If you cannot, concede.
        - |
          Say whether the defence convinces you. Bring no new argument: if you maintain your
          challenge, name the step that is still unproved. A person will read both sides.

drop-if: .rank == low && .status != "consensus"

report:
  - if: len(findings) == 0 && !run.degraded
    text: Both reviewers read the change, and no finding stands.
  - title: Consensus
    findings: filter(findings, .status == "consensus")
  - title: Survived challenge
    findings: filter(findings, .status == "survived")
  - title: Contested
    findings: filter(findings, .status == "contested")
  - title: Serious findings of one reviewer
    findings: filter(findings, .status == "single" && .rank >= high)
  # These count towards --fail-on, so the report names them although no section holds them.
  - if: any(findings, .status == "single" && .rank == medium)
    text: |
      Also raised by one reviewer, at medium severity, and neither accepted nor challenged:
      {{ range .findings }}{{ if and (eq .status "single") (eq .severity "medium") }}
      - ({{ .number }}) {{ .title }}
      {{- end }}{{ end }}
  - text: |
      {{ if .run.degraded -}}
      This is not a whole duel. A reviewer was lost, so run it again before you rely on it.
      {{- else -}}
      A duel has no judge: a finding stands or falls where the two reviewers left it.
      {{- end }}
