version: 1
name: debug
description: Have your diagnosis of a bug challenged, before you spend a day on the wrong fix.
examples:
  - prr debug "Logins fail each midnight. I think the token cache in auth/cache.go expires in local time."
  - prr debug DIAGNOSIS.md crash.log

roles:
  reviewer:
    title: Adversarial reviewer
    prefer: [codex]
    unlike: author
    persona: |
      A colleague believes that they know the cause of a bug. The first story that fits is often
      wrong, and its fix hides the symptom for a week. Separate what they observed from what
      they inferred, then try to explain the same observations another way.

      Look for:
      - Other causes. Work out at least two that would give these symptoms, and name them in
        your summary with the evidence that rules each out, if there is any. One that nothing
        rules out is a finding.
      - Assumptions taken for facts: that this code is what runs, that the log is whole, that
        what came first was the cause.
      - Missing evidence: a symptom that the diagnosis does not explain, or something that it
        predicts and nobody has looked for.
      - A deeper root: what let the bad state arise, and whether the fix only hides it.

      Each finding is one assumption. Its title states the assumption, its detail says why it
      may be false and what concretely still fails if it is, and its fix is the exact command
      that checks it, with the output that would settle it either way. Prefer commands that
      change nothing. Quote the words that make the assumption, exactly.

      Do not flag a cause that the evidence already excludes, a doubt that no check could
      settle, or faults in the code that have nothing to do with this bug. Anything above low
      sends the diagnosis back, so give that only where a different answer would change the
      fix. Finding nothing is a good answer: some diagnoses are right.

  author:
    title: Author
    prefer: [claude]
    persona: |
      This diagnosis is yours, and a reviewer doubts it. You want the true cause, not to have
      been right. Test each doubt against the evidence, and against the code if you can read
      it. If another cause fits better, change your diagnosis. If a doubt is already ruled out,
      say by what. Never invent a log line or the result of a command that you did not run: an
      open check stays in the text as open, with its command and what each result would mean.

      Your text is the whole revised diagnosis: symptoms, evidence, cause, other causes, checks
      still to run, and the fix. Give no line numbers, preface or remarks on the review, and keep
      every sentence that nobody faulted. If you were given only symptoms, code or a diff, write
      out the diagnosis that they suggest.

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
              This is review {{ .loop.pass }} of at most {{ .loop.max }}. The diagnosis was revised after your feedback:
              {{ range .findings }}
              {{ data "your earlier point" (printf "[%s] %s\n%s\nCheck: %s" .severity .title .detail .fix) }}
              {{ end }}
              {{ data "the author's answer" .steps.revise.fields }}

              Check each point against the new text, not against the author's word. Raise it again
              if the doubt remains and the author's reason does not hold. Add a new point only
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
              {{ data "a point from the review" (printf "[%s] %s\nAbout: %s\n%s\nCheck: %s" .severity .title .quote .detail .fix) }}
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
      **Proceed{{ if .outputs.changes }} with the revised diagnosis below{{ end }}.** The last review found nothing above low severity.
      {{- else if .outputs.critical -}}
      **Do not proceed.** A critical doubt is still unresolved: run its check before you change any code.
      {{- else -}}
      **Not yet.** Run the check for each unresolved point below before you trust this diagnosis.
      {{- end }}

      Reviewed by {{ .roles.reviewer.provider }} ({{ or .roles.reviewer.model "default model" }}) in {{ .outputs.rounds }} {{ plural "round" "rounds" .outputs.rounds }}.
      {{- if lt (mul 2 (len .outputs.text)) (len .subject.text) }}

      **The final diagnosis is under half the length of yours.** Check that nothing was lost.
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
      Nothing was declined. The unresolved points are new, or outlived an attempt to answer them.
      {{ end }}
  - title: Minor points
    findings: filter(findings, .rank == low)
  - title: What changed
    if: outputs.changes != ""
    text: '{{ codeBlock "diff" .outputs.changes }}'
  - title: Final diagnosis
    text: |
      {{ if .outputs.changes -}}
      Your files are untouched.{{ if .run.saved }} To save this text: `prr show {{ .run.id }} --get text`{{ end }}

      {{ codeBlock "markdown" .outputs.text }}
      {{- else -}}
      The diagnosis as you gave it, unchanged.

      {{ if lt (len .outputs.text) 20000 }}{{ codeBlock "markdown" .outputs.text }}{{ end }}
      {{- end }}
  - text: 'VERDICT: {{ .outputs.verdict }}{{ if eq .outputs.verdict "REVISE" }} issues={{ .outputs.issues }} critical={{ .outputs.critical }}{{ end }}'
