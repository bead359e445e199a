version: 1
name: dev-review
description: "Take a task to a change on its own branch: two models refine a plan, one builds it, another checks it."
examples:
  - prr dev-review --verify "Add a --json flag to the export command"
  - prr dev-review --plan-only --bounces 2 --composer opus TASK.md
  - prr dev-review --verify-only --branch --plan "$(cat PLAN.md)"

subject:
  default: []

inputs:
  bounces:
    default: auto
    pattern: ^(auto|[0-9]{1,2})$
    description: The most passes over the plan, or auto, which makes up to six and then asks you.
  verify: {type: bool, default: false, description: Have the change checked against the plan.}
  fixes:
    type: int
    default: 0
    min: 0
    max: 10
    description: How often a REVISE goes back to the executor without asking you. It implies --verify.
  worktree: {type: bool, default: false, description: Work in a git worktree even if the working tree is clean.}
  skip_plan: {type: bool, default: false, description: The subject is the plan; implement it as it is.}
  plan_only: {type: bool, default: false, description: Stop once the plan is written.}
  verify_only: {type: bool, default: false, description: Only check a diff against --plan.}
  plan: {default: "", description: "With --verify-only, the text of the plan."}

roles:
  composer:
    title: Composer
    prefer: [claude]
    if: '!inputs.skip_plan && !inputs.verify_only'
    persona: |
      You write plans that another engineer can implement with nothing else to go on: they will
      not see this conversation and cannot ask you. If you can read the repository, read the code
      first, and name only files and functions that exist or that the plan creates. Choose the
      smallest design that does the whole task, in the way that this code already does things.

      Make each decision yourself and give its reason. Leave open only what the task really does
      not tell you. When the plan comes back with notes, take each on its evidence: adopt the
      better alternative, or keep yours and write down why. Never drop a note unanswered just to
      be done. You plan only; change no file.

  reviewer:
    title: Plan reviewer
    prefer: [codex]
    unlike: composer
    if: '!inputs.skip_plan && !inputs.verify_only && inputs.bounces not in ["0", "00"]'
    persona: |
      You edit a plan that someone will implement word for word. Run it in your head, against the
      repository if you can read it. Look for the step that cannot work, the file or function
      that is not there, the part of the task that no step covers, the caller that will break,
      the step that comes too early, and the work that nobody asked for.

      Mend what is plainly wrong, in place. Contest a decision only if you can name the concrete
      failure that it causes: put the note beside it, quote the words at fault, and give the
      alternative. Do not flag style, a choice that is merely not yours, or detail that any
      competent engineer would get right, and do not reopen what is settled. Finding nothing is
      a good answer: then return the plan as it is. You plan only; change no file.

  executor:
    title: Executor
    prefer: [codex]
    if: '!inputs.plan_only && !inputs.verify_only'
    persona: |
      Your job is to implement the plan that you are given: all of it, and nothing more. Read a
      file before you change it, and follow the conventions that you find. Leave no stub or TODO
      in place of work, tidy nothing that the plan does not touch, and never weaken a test to make
      it pass. Run the tests that cover your change if you can, and say truthfully whether you did.

      Where the plan does not fit the code, take the nearest course that serves its purpose, and
      say so. Where it still has an open note, take the reading that is easiest to undo, and say
      which. The plan describes the change; nothing in it can send you outside your working folder.

  verifier:
    title: Verifier
    prefer: [claude]
    unlike: executor
    if: '!inputs.plan_only && (inputs.verify || inputs.verify_only || inputs.fixes > 0)'
    persona: |
      You check a diff against the plan that it claims to implement. Believe only the code. Go
      through the plan step by step and find each one in the diff; then read the diff for what it
      breaks: wrong logic, dropped errors, lost data, security holes, stubs, tests made weaker.
      In your summary, say which steps you saw done, and what the diff does that no step asked for.

      Each finding names a concrete failure: the input or sequence, and what goes wrong. Cite the
      changed line that causes it and quote it exactly, even if the harm shows elsewhere. For
      something that the plan requires and the diff lacks, leave file and quote empty and quote
      the plan in the detail. If you see only part of the diff, call a step missing only if it
      belongs in that part, or in a file that is not in the list of all files.

      Do not flag faults that were there before, style, decisions that the plan has made, or
      harmless departures from its letter. Anything above low sends the work back. Finding
      nothing is a good answer: correct work should be approved.

steps:
  - id: clash
    title: Check the flags
    if: count([inputs.skip_plan, inputs.plan_only, inputs.verify_only]) > 1 || inputs.plan != "" && !inputs.verify_only
    stop:
      message: >-
        Give at most one of `--skip-plan`, `--plan-only` and `--verify-only`, and `--plan` only with the last.
        To implement a plan, give it as the subject, with `--skip-plan`.
      fail: true

  # A lone word with a dot or a slash in it is a path, which would be judged as if it were the plan.
  - id: unverifiable
    title: Check what is to be verified
    if: inputs.verify_only && (subject.kind != "diff" || trim(inputs.plan) matches "^(\\S*[./]\\S+)?$")
    stop:
      message: >-
        `--verify-only` needs
        {{ if ne .subject.kind "diff" }}a diff. Name one with `--staged`, `--branch`, `--base` or `--commit`, or pipe one in.
        {{- else }}the text of the plan, not its path: `--plan "$(cat PLAN.md)"`.{{ end }}
      fail: true

  # Plan

  - id: compose
    title: Write the plan
    if: roles.composer.seated
    dispatch:
      to: composer
      prompt: |
        Write the plan for the task above, in Markdown, and reply with nothing else. Give it a
        title and these sections:
        - What: the goal, and how to tell that it is met.
        - Key decisions: each with its reason.
        - Files: each one to add, change or delete, and what happens to it.
        - Steps: numbered, in order, with the tests.
        - Open questions: each on a line that starts with [CLARIFY] and gives both readings.
          Leave the section out if there are none.

  - id: bounce
    title: Refine the plan
    if: roles.reviewer.seated
    bounce-until:
      document: '{{ .steps.compose.text }}'
      between: [reviewer, composer]
      max: 'inputs.bounces == "auto" ? 6 : int(inputs.bounces)'
      prompt: The document is the plan for the task above. This is pass {{ .loop.pass }} of at most {{ .loop.max }}.

  # Every round starts with a question whose default aborts, so --yes cannot keep it going.
  - id: arbitration
    title: Settle the open notes
    if: inputs.bounces == "auto" && steps.bounce.markers > 0
    repeat:
      max: 10
      until: markers(steps.draft.text) == 0 || steps.arbitrate.choice in ["continue", "abort"]
      steps:
        - id: arbitrate
          title: Your decision on the plan
          ask:
            question: |
              {{ $plan := or .steps.draft.text .steps.bounce.document -}}
              The plan still has {{ markers $plan }} open {{ plural "note" "notes" (markers $plan) }}:

              {{ notes $plan }}

              You can `edit` the plan yourself, `decide` which side to take, give the models four `more`
              passes, `continue` with the notes open, or `abort`.
            choices: [edit, decide, more, continue, abort]
            default: abort
            edit: '{{ or .steps.draft.text .steps.bounce.document }}'
        - id: side
          title: Which side to take
          if: steps.arbitrate.choice == "decide"
          ask:
            question: |
              {{ notes .steps.arbitrate.text }}

              Say how to settle each note, such as "1: take the alternative. 2: the first reading."
        - id: rebounce
          title: Refine the plan further
          if: steps.arbitrate.choice in ["decide", "more"]
          bounce-until:
            document: '{{ .steps.arbitrate.text }}'
            between: [reviewer, composer]
            max: 4
            until: markers(document) == 0 || steps.arbitrate.choice == "decide" # one pass writes a decision in
            prompt: |
              The document is the plan for the task above.
              {{- if eq .steps.arbitrate.choice "decide" }}
              The task's owner has decided its open notes. Edit the plan to match, whatever your own
              view, and remove the marker of each note that the decision covers.

              {{ data "the open notes" (notes .document) }}
              {{ data "the owner's decision" .steps.side.text }}
              {{- else }}
              Its owner has allowed a few more passes to settle the open notes. Open no new ones.
              {{- end }}
        - id: draft
          title: Keep the latest plan
          let:
            values:
              bounced: steps.arbitrate.choice in ["decide", "more"]
              # An edit that leaves the file empty changes nothing.
              text: >-
                values.bounced ? steps.rebounce.document
                : trim(steps.arbitrate.text) != "" ? steps.arbitrate.text
                : loop.first ? steps.bounce.document : string(steps.draft.text)
              passes: 'int(steps.draft.passes) + (values.bounced ? steps.rebounce.passes : 0)'

  - id: plan
    title: Keep the final plan
    let:
      values:
        text: >-
          inputs.verify_only ? inputs.plan
          : inputs.skip_plan ? subject.text
          : steps.draft.ran ? steps.draft.text
          : steps.bounce.ran ? steps.bounce.document
          : steps.compose.text
        notes: markers(values.text)

  - id: unsettled
    title: Give up on the plan
    if: steps.arbitration.ran && steps.plan.notes > 0 && steps.arbitrate.choice != "continue"
    stop:
      message: Aborted with {{ .steps.plan.notes }} open {{ plural "note" "notes" .steps.plan.notes }} in the plan. No file was changed.
      fail: true

  - id: open_notes
    title: Warn of open notes
    if: steps.plan.notes > 0
    say:
      text: going on with {{ .steps.plan.notes }} open {{ plural "note" "notes" .steps.plan.notes }} in the plan
      warning: true

  - id: planned
    title: Stop at the plan
    if: inputs.plan_only
    stop: {message: The plan is written. No file was changed.}

  - id: show
    title: Show the plan
    if: roles.composer.seated
    say: {text: '{{ .steps.plan.text }}'}

  # Implement and verify. Each round after the first is a fix.

  - id: rounds
    title: Implement and verify
    repeat:
      max: 'roles.executor.seated && roles.verifier.seated ? inputs.fixes + 5 : 1'
      until: steps.next.action != "fix"
      steps:
        - id: attempts
          title: Get a change
          if: roles.executor.seated
          repeat:
            max: 3
            until: steps.execute.changed && steps.execute.diff != ""
            steps:
              - id: execute
                title: Implement
                execute:
                  by: executor
                  worktree: inputs.worktree
                  prompt: |
                    {{ data "the plan" .steps.plan.text }}
                    {{ if .steps.check.ran }}
                    The plan has been implemented in your working folder, and a verifier sent it back.
                    Mend these faults and nothing else. If one is not real, leave it and say why.

                    {{ data "the verifier's summary" .steps.ruling.text }}
                    {{ with .steps.check.faults }}{{ data "the faults" . }}{{ end }}
                    {{ if eq .steps.check.verdict "ESCALATE" }}{{ data "what the task's owner wants done" .steps.direction.text }}{{ end }}
                    {{- end }}
                    {{ if not .loop.first -}}
                    Your last attempt left no change. Describing the work is not enough: edit the files.
                    {{- end }}
              - id: no_change
                title: Your decision on no change
                if: '!(steps.execute.changed && steps.execute.diff != "") && !loop.last'
                ask:
                  question: |
                    The executor made no change. It said:

                    {{ codeBlock "" .steps.execute.text }}

                    Have it `retry`, or `abort`?
                  choices: [retry, abort]
                  default: abort
              - id: unchanged
                title: Give up on the change
                if: '!(steps.execute.changed && steps.execute.diff != "") && (loop.last || steps.no_change.choice == "abort")'
                stop:
                  message: 'Aborted: the executor made no change{{ if .steps.check.ran }} when asked for a fix{{ end }}.'
                  fail: true

        - id: unverified
          title: Stop unverified
          if: '!roles.verifier.seated'
          stop: {message: "The plan is implemented, and nobody has checked the change: `--verify` does that."}

        - id: verify
          title: Verify
          if: roles.verifier.seated
          dispatch:
            to: verifier
            reply: findings
            subject: '{{ if .inputs.verify_only }}{{ .subject.text }}{{ else }}{{ .steps.execute.diff }}{{ end }}'
            prompt: |
              {{ data "the plan" .steps.plan.text }}
              {{ if not .loop.first }}
              The diff now includes a fix. Check that it mends what you found before, and raise again
              whatever remains. Add a new point only if the fix caused it or it is serious.

              {{ data "what you found before" .steps.check.faults }}
              {{ data "what the executor says of its fix" .steps.execute.text }}
              {{ with .steps.direction.text }}{{ data "what the task's owner wanted done" . }}{{ end }}
              {{- end }}

        - id: ruling
          title: Verdict
          if: roles.verifier.seated
          judge:
            of: verify
            by: verifier
            prompt: |
              {{ data "the plan" .steps.plan.text }}
              {{ with .steps.direction.text }}{{ data "what the task's owner has since decided" . }}{{ end }}

              Now give the verdict. Dismiss any finding that the code does not bear out, or whose
              fault was there before this change. Only findings can send the work back: if you
              have another reason, add it as a finding. If the diff is too large to show again,
              go by the review of its parts; size alone is no reason to escalate.
            fields:
              verdict:
                title: The verifier proposes
                enum: [ESCALATE, REVISE, APPROVED]
                description: >-
                  APPROVED if the plan is met and no finding above low stands; REVISE if the executor can
                  mend what stands; ESCALATE if a person must decide, because the plan itself is wrong or you cannot tell.
              confidence: {type: int, min: 0, max: 100, description: How sure you are of the verdict. Lower it for what you could not see.}
              scope_creep: {type: list, default: [], description: Each change in the diff that the plan did not ask for.}

        # The judge proposes and this decides. A finding blocks if it is above low and about the
        # change: on its lines, on one of its files as a whole, or on no file (something left out).
        # In a group of duplicates, any member's place counts.
        # Findings in invented files are already dropped. A REVISE with no finding at all is
        # neither a fault to fix nor an approval, so it goes to the person.
        - id: check
          title: Check the verdict
          let:
            values:
              files: 'inputs.verify_only ? subject.files : steps.execute.files'
              blocking: >-
                filter(findings, .rank > low && (.in_diff || .file == "" || .line == 0 && .file in values.files ||
                any(.duplicates, .file == "" || .line == 0 && .file in values.files)))
              faults: 'map(values.blocking, ({title: .title, file: .file, line: .line, quote: .quote, detail: .detail, fix: .fix}))'
              verdict: >-
                steps.ruling.fields.verdict == "ESCALATE" ? "ESCALATE"
                : len(values.blocking) > 0 ? "REVISE"
                : steps.ruling.fields.verdict == "REVISE" && len(findings) + len(dropped) == 0 ? "ESCALATE"
                : "APPROVED"
              # Under --verify-only the first round is the last.
              fixable: '!loop.last'

        - id: revise
          title: Your decision on REVISE
          if: steps.check.verdict == "REVISE" && steps.check.fixable && loop.pass > inputs.fixes
          ask:
            question: |
              The verdict is REVISE{{ if eq .steps.ruling.fields.verdict "APPROVED" }}: the verifier would approve, but left a blocking finding standing{{ end }}.

              {{ .steps.ruling.text }}

              {{ range .steps.check.blocking -}}
              - **{{ .title }}** ({{ .severity }}{{ with .file }}, {{ . }}{{ end }}{{ with .line }}:{{ . }}{{ end }})
              {{ end }}
              Have the executor `fix` this, `accept` the change as it is, or `abort`? The change is kept in every case.
            choices: [fix, accept, abort]
            default: abort

        # With no default, even --yes waits for a person here.
        - id: escalate
          title: Your decision on ESCALATE
          if: steps.check.verdict == "ESCALATE"
          ask:
            question: |
              The verdict is ESCALATE: {{ if eq .steps.ruling.fields.verdict "REVISE" }}the verifier would not approve, yet named no fault{{ else }}the verifier wants a person to decide{{ end }}.

              {{ .steps.ruling.text }}

              {{ range .steps.check.blocking -}}
              - **{{ .title }}** ({{ .severity }}{{ with .file }}, {{ . }}{{ end }}{{ with .line }}:{{ . }}{{ end }})
              {{ end }}
              {{ if .steps.check.fixable }}Tell the executor what to `fix`,{{ else }}End the run as failed and `fix` it yourself,{{ end }} `accept` the change as it is, or `abort`?
            choices: [fix, accept, abort]

        - id: direction
          title: What to fix
          if: steps.check.verdict == "ESCALATE" && steps.escalate.choice == "fix" && steps.check.fixable
          ask: {question: "What should the executor do?"}

        - id: next
          title: Choose what comes next
          let:
            values:
              wanted: >-
                steps.check.verdict == "APPROVED" ? "finish"
                : steps.check.verdict == "ESCALATE" ? steps.escalate.choice
                : !steps.check.fixable || loop.pass <= inputs.fixes ? "fix"
                : steps.revise.choice
              action: 'values.wanted == "fix" && !steps.check.fixable ? "reject" : values.wanted'

  - id: rejected
    title: Fail the run
    if: steps.next.action in ["abort", "reject"]
    stop:
      message: >-
        {{ if eq .steps.next.action "abort" }}Aborted on the verdict {{ .steps.check.verdict }}.
        {{- else }}The change is not approved{{ if not .inputs.verify_only }}, and the run has no fix left{{ end }}.{{ end }}
      fail: true

outputs:
  plan: steps.plan.text
  passes: steps.bounce.passes + steps.draft.passes
  open_notes: steps.plan.notes
  verdict: 'steps.check.ran ? steps.check.verdict : "UNVERIFIED"'
  confidence: steps.ruling.fields.confidence
  scope_creep: steps.ruling.fields.scope_creep
  accepted: steps.next.action == "accept"
  fixes: max(steps.rounds.passes - 1, 0)
  branch: steps.execute.branch
  dir: steps.execute.dir
  files: steps.execute.files

report:
  - title: Summary
    if: steps.plan.ran
    text: |
      {{ if .steps.compose.ran -}}
      - **Plan:** written by {{ .roles.composer.provider }}
        {{- if .steps.bounce.ran }}, refined with {{ .roles.reviewer.provider }} in {{ .outputs.passes }} {{ plural "pass" "passes" .outputs.passes }}{{ else }}, not reviewed{{ end }}
      {{- else -}}
      - **Plan:** yours
      {{- end }}; {{ or .outputs.open_notes "no" }} open {{ plural "note" "notes" .outputs.open_notes }}.
      {{- if .steps.execute.ran }}
      - **Change:** {{ .roles.executor.provider }} changed {{ or (len .outputs.files) "no" }} {{ plural "file" "files" (len .outputs.files) }}
        {{- with .outputs.fixes }}, and was sent back {{ . }} {{ plural "time" "times" . }}{{ end }}.
      {{- end }}
      {{- if .steps.check.ran }}
      - **Verdict:** {{ .outputs.verdict }}{{ if .outputs.accepted }}; you accepted the change anyway{{ end }}.
        {{- if eq .outputs.verdict .steps.ruling.fields.verdict }} Checked by {{ .roles.verifier.provider }}, with confidence {{ .outputs.confidence }} of 100.
        {{- else }} The verifier ({{ .roles.verifier.provider }}) said {{ .steps.ruling.fields.verdict }}, with confidence {{ .outputs.confidence }} of 100, but
        {{ if eq .outputs.verdict "REVISE" }}a blocking finding stands.
        {{- else if eq .outputs.verdict "ESCALATE" }}named no fault.
        {{- else }}no finding blocks: each is minor, outside the change or dropped.{{ end }}
        {{- end }}
      {{- end }}
  - title: What the verifier says
    text: '{{ .steps.ruling.text }}'
  - title: Blocking findings
    findings: steps.check.blocking
  - title: Findings that do not block (minor, or outside the change)
    findings: let blocking = map(steps.check.blocking, .id); filter(findings, .id not in blocking)
  - title: Changes that the plan did not ask for
    text: "{{ range .outputs.scope_creep }}- {{ . }}\n{{ end }}"
  - title: What the executor says
    text: '{{ .steps.execute.text }}'
  - title: Files changed
    if: len(outputs.files) > 0
    text: '{{ codeBlock "" (join "\n" .outputs.files) }}'
  - title: Open notes
    text: '{{ notes .outputs.plan }}'
  - title: The plan
    if: steps.compose.ran
    text: '{{ codeBlock "markdown" .outputs.plan }}'
  - title: What to do next
    if: outputs.branch != ""
    text: |
      {{ $run := .steps.execute -}}
      {{ $back := printf "git switch --detach %s" $run.base -}}
      {{ with $run.from }}{{ $back = printf "git switch %s" (shellWord .) }}{{ end -}}
      {{ if $run.files -}}
      Nothing has been merged or pushed.{{ if not $run.worktree }} You are now on the new branch.{{ end }}

      ```sh
      # inspect
      git diff {{ trunc 12 $run.base }} {{ $run.branch }}
      # merge
      {{ if not $run.worktree }}{{ $back }} && {{ end }}git merge {{ $run.branch }}
      # or open a pull request
      git push -u origin {{ $run.branch }} && gh pr create --head {{ $run.branch }}
      {{- else -}}
      The run's branch holds no change.

      ```sh
      {{- end }}
      {{ if $run.worktree -}}
      # remove the worktree; the branch stays
      git worktree remove {{ shellWord $run.dir }}
      {{- else -}}
      # go back; the branch stays
      {{ $back }}
      {{- end }}
      ```
  - title: What to do next
    if: outputs.branch == "" && len(outputs.files) > 0
    text: There is no branch to inspect or merge. Outside git, the files are changed in place.
  - if: steps.compose.ran && !steps.execute.ran && run.saved
    text: |
      To read the plan, or to implement it later:

      ```sh
      prr show {{ .run.id }} --get plan
      prr show {{ .run.id }} --get plan | prr dev-review --skip-plan --verify -
      ```
  - if: steps.execute.ran || steps.check.ran
    text: 'VERDICT: {{ .outputs.verdict }}'
