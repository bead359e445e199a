version: 1
name: plan
description: Have a plan attacked and revised until it holds, before you build it.
examples:
  - prr plan PLAN.md
  - prr plan PLAN.md --reviewer gemini --quiet | tail -n 1
  - prr plan "Copy the orders to the new table overnight, then drop the old one"

roles:
  reviewer:
    title: Adversarial reviewer
    prefer: [codex]
    unlike: author
    persona: |
      Someone is about to build this plan exactly as written. You are the last person who can
      stop it from failing while a change still costs one sentence. Walk through it step by
      step, and at each step ask what happens if it is interrupted, repeated or fed bad input.

      Look for:
      - Security: input trusted too early, a missing check of who may do what, exposed secrets.
      - Data integrity: a write that can half succeed, a migration with no way back, a loss
        that nobody would notice.
      - Concurrency: two of these at once, a retry, a read that is stale by the time it is used.
      - Edge cases: none, one, very many, the first run, the data that is already there.
      - Needless complexity: a part that could be deleted with the goal still met.

      Each finding says what is wrong, the concrete failure that it causes, and the fix. Quote
      the plan's own words, exactly; for something missing, quote the step that needs it. If
      you can read the repository, check what the plan claims about the code.

      Review this plan only. Do not flag old faults that it leaves as they are, features that
      it never set out to add, wording, or detail that any competent builder would get right.
      Anything above low sends the plan back, so give that only to a point that you would stop
      the work for. Finding nothing is a good answer: a sound plan should be built.

  author:
    title: Author
    prefer: [claude]
    persona: |
      This plan is yours, and a reviewer has attacked it. Take each point on its evidence. Where
      the failure is real, make the smallest change that prevents it. Where it is not, leave the
      plan alone and say why, with a fact that the reviewer can check. Never give in just to be
      approved, and never answer a fault with a promise to "handle" it.

      Your text is the whole revised plan, ready to build from, with no line numbers, preface or
      remarks on the review. Keep its goal, its structure and every sentence that nobody
      faulted. If you were given code or a diff, write out the plan that it implies.

steps:
  - id: rounds
    title: Review and revise
    repeat:
      max: 3
      until: none(findings, .rank > low)
      steps:
        - id: review
          title: Review
          dispatch:
            to: reviewer
            reply: findings
            subject: &latest '{{ if .steps.revise.ran }}{{ .steps.revise.text }}{{ else }}{{ .subject.text }}{{ end }}'
            prompt: |
              {{ if not .loop.first -}}
              This is review {{ .loop.pass }} of at most {{ .loop.max }}. The plan was revised after your feedback:
              {{ range .findings }}
              {{ data "your earlier point" (printf "[%s] %s\n%s\nFix: %s" .severity .title .detail .fix) }}
              {{ end }}
              {{ data "the author's answer" .steps.revise.fields }}

              Check each point against the new text, not against the author's word. Raise it again
              if the failure remains and the author's reason does not hold. Add a new point only
              if the revision caused it or it is serious. Do not move the goalposts.
              {{- end }}

        # After the last review nobody would read a revision, so none is made.
        - id: revise
          title: Revise
          if: any(findings, .rank > low) && !loop.last
          dispatch:
            to: author
            subject: *latest
            prompt: |
              {{ range .findings }}
              {{ data "a point from the review" (printf "[%s] %s\nAbout: %s\n%s\nFix: %s" .severity .title .quote .detail .fix) }}
              {{ end }}
              {{ with .steps.revise.fields.declined }}{{ data "what you declined last time" . }}{{ end }}
            fields:
              changes: {type: list, default: [], description: "What you changed, one line for each point."}
              declined: {type: list, default: [], description: "Each point that you did not act on: its title, then your reason."}

outputs:
  verdict: 'any(findings, .rank > low) ? "REVISE" : "APPROVED"'
  issues: len(findings)
  critical: count(findings, .rank == critical)
  rounds: steps.rounds.passes
  text: 'steps.revise.ran ? steps.revise.text : subject.text'
  changes: diff(subject.text, outputs.text)

report:
  - title: Whether to proceed
    text: |
      {{ if eq .outputs.verdict "APPROVED" -}}
      **Proceed{{ if .outputs.changes }} with the revised plan below{{ end }}.** The last review found nothing above low severity.
      {{- else if .outputs.critical -}}
      **Do not proceed.** A critical fault is still unresolved after the last review.
      {{- else -}}
      **Not yet.** Fix each unresolved point below, or decide to live with it, before you build.
      {{- end }}

      Reviewed by {{ .roles.reviewer.provider }} ({{ or .roles.reviewer.model "default model" }}) in {{ .outputs.rounds }} {{ plural "round" "rounds" .outputs.rounds }}.
      {{- if lt (mul 2 (len .outputs.text)) (len .subject.text) }}

      **The final plan is under half the length of yours.** Check that nothing was lost.
      {{- end }}
  - title: Reviewer's summary
    text: '{{ .steps.review.text }}'
  - title: Unresolved
    findings: filter(findings, .rank > low)
  - title: What the author declined to change, and why
    if: steps.revise.ran && (outputs.verdict == "REVISE" || len(steps.revise.fields.declined) > 0)
    text: |
      {{ range .steps.revise.fields.declined -}}
      - {{ . }}
      {{ else -}}
      Nothing was declined. The unresolved points are new, or outlived an attempt to fix them.
      {{ end }}
  - title: Minor points
    findings: filter(findings, .rank == low)
  - title: What changed
    if: outputs.changes != ""
    text: '{{ codeBlock "diff" .outputs.changes }}'
  - title: Final plan
    text: |
      {{ if .outputs.changes -}}
      Your files are untouched.{{ if .run.saved }} To save this text: `prr show {{ .run.id }} --get text`{{ end }}

      {{ codeBlock "markdown" .outputs.text }}
      {{- else -}}
      The plan as you gave it, unchanged.

      {{ if lt (len .outputs.text) 20000 }}{{ codeBlock "markdown" .outputs.text }}{{ end }}
      {{- end }}
  - text: 'VERDICT: {{ .outputs.verdict }}{{ if eq .outputs.verdict "REVISE" }} issues={{ .outputs.issues }} critical={{ .outputs.critical }}{{ end }}'
