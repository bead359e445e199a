version: 1
name: validate
description: Get a second opinion on a design, a review or an answer, with any disagreement argued out.
examples:
  - prr validate DESIGN.md
  - prr validate "Should the job queue use Postgres SKIP LOCKED or Redis streams?"
  - prr validate --staged

inputs:
  question:
    type: bool
    default: false
    description: Have the author take a position first, even if the subject does not look like a question.

roles:
  author:
    title: Author
    prefer: [claude]
    persona: |
      You hold the position under discussion, and a peer is testing it. You want the right
      answer more than you want to win. Commit to one recommendation and give the reasons that
      carry it: code that you can point to, documented behaviour, a number. Say what you know
      and what you only suppose. Change your mind for evidence, and for nothing else: not for
      confidence, not for repetition, not to be agreeable. Never invent a source or a measurement.

  peer:
    title: Peer
    prefer: [gemini]
    unlike: author
    access: none
    persona: |
      You are asked for a second opinion, which is worth something only if it is your own. Work
      out how you would answer before you weigh the position put to you. Then compare: where do
      you reach the same conclusion, what did each of you see that the other did not, and is
      there a point on which you cannot both be right?

      To disagree, quote the claim, exactly, and name the concrete failure that follows from
      acting on it. Do not flag taste, wording, or another way that is merely as good. You have
      no tools, so do not claim to have run or looked up anything. Finding nothing to dispute is
      a good answer. In discussion, yield to evidence and to nothing else.

  arbiter:
    title: Arbiter
    prefer: [perplexity]
    access: web
    optional: true
    persona: |
      Two engineers disagree, and you settle it by research. You are not told who holds which
      position, and their order means nothing. Search for primary sources: official documents,
      specifications, advisories, source code, benchmarks with a method. Check that each applies
      to the versions and conditions in dispute, and quote the passage that decides it.

      Name the concrete failure that the losing position would cause. Do not rule on taste or on
      popularity, and list only pages that you really read. Finding nothing decisive is a good
      answer: call it inconclusive, and say what experiment would settle it.

steps:
  # A diff or a bare question holds no position to examine. A question is a short text that ends
  # in a question mark, or one line that starts like one.
  - id: position
    title: Take a position
    if: >-
      inputs.question || subject.kind == "diff"
      || len(subject.text) < 1000 && hasSuffix(trim(subject.text), "?")
      || trim(subject.text) matches "^(?i:should|which|what|how|why|is|are|can|does|would) [^\\n]*$"
    dispatch:
      to: author
      prompt: |
        Take a position. For a question, answer it. For a change, say whether it is right, and
        what must be mended first. Give the recommendation, your reasons, and the main risk.

  - id: exam
    title: Second opinion
    dispatch:
      to: peer
      prompt: |
        {{ if .steps.position.ran }}{{ data "the author's position" .steps.position.text }}
        {{ else }}The text above is the author's position.
        {{ end }}
        Give your own view of it, with reasons, and class the outcome.
      fields:
        outcome:
          enum: [disagreement, complement, agreement]
          description: >-
            Agreement is the same conclusion with nothing of weight to add; complement is the same
            conclusion with points that it lacks; disagreement means that acting on it would be a mistake.
        shared: {type: list, default: [], description: The points that you both make.}
        only_author: {type: list, default: [], description: Sound points that only the author makes.}
        only_peer: {type: list, default: [], description: Points that only you make.}
        dispute: {default: "", description: "For a disagreement, the question between you, with the facts needed to decide it, worded to favour neither."}
        author_position: {default: "", description: "For a disagreement, the author's answer and best reason, as they would put it, naming nobody."}
        peer_position: {default: "", description: "For a disagreement, your answer and best reason, at the same length, naming nobody."}
        stakes: &stakes
          enum: [ordinary, security, architecture, breaking_change, performance]
          default: ordinary
          description: What the disagreement is about. Choose performance only for a difference of ten times or more.

  # High stakes skip the discussion, or end it: two models talking each other round is not evidence enough.
  - id: discussion
    title: Discussion
    if: steps.exam.fields.outcome == "disagreement" && steps.exam.fields.stakes == "ordinary"
    repeat:
      max: 2
      until: steps.minutes.settled || steps.rejoinder.fields.stakes not in ["", "ordinary"]
      steps:
        - id: answer
          title: The author answers
          dispatch:
            to: author
            prompt: |
              {{ if .steps.position.ran }}{{ data "your position" .steps.position.text }}
              {{ else }}The text above is your position.
              {{ end }}
              {{ data "the peer's opinion" .steps.exam.text }}
              {{ data "the dispute" .steps.exam.fields.dispute }}
              {{ with .steps.minutes.history }}{{ data "the discussion so far" . }}{{ end }}

              This is round {{ .loop.pass }} of {{ .loop.max }}. Answer the peer's strongest argument with evidence that
              you have not given yet, or concede.
            fields:
              stance: {enum: [hold, concede], description: Concede only if you now accept the peer's position. To offer a middle way is to hold.}
              position: &position {default: "", description: "Your position now, with its best evidence, in a few sentences that stand alone and name nobody."}

        - id: rejoinder
          title: The peer replies
          if: steps.answer.fields.stance == "hold"
          dispatch:
            to: peer
            prompt: |
              {{ if .steps.position.ran }}{{ data "the author's position" .steps.position.text }}
              {{ else }}The text above is the author's position.
              {{ end }}
              {{ data "your opinion" .steps.exam.text }}
              {{ data "the dispute" .steps.exam.fields.dispute }}
              {{ with .steps.minutes.history }}{{ data "the discussion so far" . }}{{ end }}
              {{ data "the author's latest answer" .steps.answer.text }}

              This is round {{ .loop.pass }} of {{ .loop.max }}. Say what that evidence proves and what it does not. Bring
              new evidence of your own, or concede.
            fields:
              stance: {enum: [hold, concede], description: Concede only if you accept the author's position as it now stands.}
              position: *position
              stakes: *stakes

        - id: minutes
          title: Record the round
          let:
            values:
              settled: steps.answer.fields.stance == "concede" || steps.rejoinder.fields.stance == "concede"
              history: >-
                string(steps.minutes.history)
                + "**Author, round " + string(loop.pass) + ":**\n\n" + steps.answer.text + "\n\n"
                + (steps.answer.fields.stance == "concede" ? ""
                : "**Peer, round " + string(loop.pass) + ":**\n\n" + steps.rejoinder.text + "\n\n")

  # Each side's position is its latest statement of it, else the fullest text that there is.
  - id: dispute
    title: State the dispute
    if: steps.exam.fields.outcome == "disagreement" && !steps.minutes.settled
    let:
      values:
        author: >-
          find([steps.answer.fields.position, steps.exam.fields.author_position, steps.position.text, subject.text], # != "") ?? ""
        peer: >-
          find([steps.rejoinder.fields.position, steps.exam.fields.peer_position, steps.exam.text], # != "") ?? ""

  - id: arbitration
    title: Arbitration
    if: steps.dispute.ran && roles.arbiter.seated
    dispatch:
      to: arbiter
      subject: none # the arbiter searches the web, so it gets the dispute and not your files
      prompt: |
        {{ data "the question" (or .steps.exam.fields.dispute "Which of these positions is right?") }}
        {{ data "position A" .steps.dispute.author }}
        {{ data "position B" .steps.dispute.peer }}
      fields:
        ruling: {enum: [inconclusive, A, B, both], description: "The position that the sources support; both if each is right under conditions that you name."}
        sources: {type: list, default: [], description: "Each source as its address, then what it shows."}
        action: {description: "What to do next, in a sentence or two."}

  - id: tiebreak
    title: Your decision
    if: steps.dispute.ran && !roles.arbiter.seated
    ask:
      question: |
        The author and the peer disagree, and no provider with web search is set up to arbitrate.

        {{ .steps.exam.fields.dispute }}

        **The author:** {{ .steps.dispute.author }}

        **The peer:** {{ .steps.dispute.peer }}

        Side with the `author` or the `peer`, or leave it `open`?
      choices: [author, peer, open]
      default: open

  # A merged recommendation on an open dispute would be an invented tie-break.
  - id: closing
    title: Recommendation
    if: steps.tiebreak.choice != "open"
    dispatch:
      to: author
      prompt: |
        {{ if .steps.position.ran }}{{ data "your position" .steps.position.text }}
        {{ else }}The text above is your position.
        {{ end }}
        {{ data "the peer's opinion" .steps.exam.text }}
        {{ with .steps.exam.fields.only_peer }}{{ data "points that only the peer made" . }}{{ end }}
        {{ with .steps.minutes.history }}{{ data "the discussion" . }}{{ end }}
        {{ if .steps.arbitration.ran -}}
        An arbiter researched the dispute. Position A is yours, and B is the peer's.
        {{ data "the arbiter's reasons" .steps.arbitration.text }}
        {{ data "the arbiter's ruling" .steps.arbitration.fields }}
        {{ if and .steps.arbitration.fields.sources (ne .steps.arbitration.fields.ruling "inconclusive") -}}
        Follow the ruling, even where it goes against you.
        {{- else -}}
        The research settled nothing. Say so, claim no winner, and recommend how to find out.
        {{- end }}
        {{- else if .steps.tiebreak.ran -}}
        The person who asked has sided with the {{ .steps.tiebreak.choice }}. Follow that decision.
        {{- end }}

        Close with one merged recommendation for someone who has read none of this: what to do,
        why, and what to watch for. Keep what was right on each side. Do not retell the debate.

outputs:
  outcome: steps.exam.fields.outcome
  # A ruling that cites no source is only a third opinion.
  ruling: >-
    !steps.arbitration.ran ? ""
    : len(steps.arbitration.fields.sources) == 0 ? "inconclusive"
    : steps.arbitration.fields.ruling == "A" ? "author"
    : steps.arbitration.fields.ruling == "B" ? "peer"
    : steps.arbitration.fields.ruling
  status: >-
    outputs.outcome != "disagreement" ? "validated"
    : steps.minutes.settled ? "resolved by discussion"
    : steps.arbitration.ran ? "escalated"
    : steps.tiebreak.choice == "open" ? "unresolved"
    : "decided by you"
  confidence: >-
    outputs.status == "validated" ? "high"
    : outputs.status == "resolved by discussion" ? "medium-high"
    : outputs.status != "escalated" ? "none"
    : outputs.ruling == "inconclusive" ? "medium"
    : "high"
  sources: steps.arbitration.fields.sources
  recommendation: steps.closing.text

report:
  - title: Result
    text: |
      - **Status:** {{ .outputs.status }}
      {{- if ne .outputs.confidence "none" }}
      - **Confidence:** {{ .outputs.confidence }}
      {{- end }}

      {{ if eq .outputs.outcome "agreement" }}The peer agrees with the position.
      {{- else if eq .outputs.outcome "complement" }}The peer agrees with the position, and adds to it.
      {{- else if .steps.minutes.settled }}They disagreed until the {{ ternary "author" "peer" (eq .steps.answer.fields.stance "concede") }} conceded in round {{ .steps.discussion.passes }}.
      {{- else }}The peer disagreed
      {{- if .steps.discussion.ran }}, and {{ .steps.discussion.passes }} {{ plural "round" "rounds" .steps.discussion.passes }} of discussion did not settle it.
      {{- else }} on a matter too weighty to settle by discussion ({{ replace "_" " " .steps.exam.fields.stakes }}).{{ end }}
      {{ if .steps.arbitration.ran }}It went to an arbiter with web search.
      {{- else if eq .outputs.status "unresolved" }}No provider with web search was there to arbitrate, so the choice is yours: both positions are below.
      {{- else }}No provider with web search was there to arbitrate, and you sided with the {{ .steps.tiebreak.choice }}.{{ end }}
      {{- end }}
  - title: Recommendation
    text: '{{ .outputs.recommendation }}'
  - title: The disagreement
    if: outputs.outcome == "disagreement"
    text: |
      {{ .steps.exam.fields.dispute }}

      {{ with or .steps.dispute.author .steps.exam.fields.author_position }}**The author{{ if $.steps.arbitration.ran }} (position A){{ end }}:** {{ . }}{{ end }}

      {{ with or .steps.dispute.peer .steps.exam.fields.peer_position }}**The peer{{ if $.steps.arbitration.ran }} (position B){{ end }}:** {{ . }}{{ end }}
  - title: The arbiter's ruling
    if: steps.arbitration.ran
    text: |
      {{ if not .outputs.sources }}**Inconclusive:** the arbiter cited no source.
      {{- else if eq .outputs.ruling "inconclusive" }}**Inconclusive.**
      {{- else if eq .outputs.ruling "both" }}**Each is partly right.**
      {{- else }}**For the {{ .outputs.ruling }}.**{{ end }}

      {{ .steps.arbitration.text }}

      **Action:** {{ .steps.arbitration.fields.action }}
  - title: Sources, as the arbiter gave them
    text: "{{ range .outputs.sources }}- {{ . }}\n{{ end }}"
  - title: What both said
    text: "{{ range .steps.exam.fields.shared }}- {{ . }}\n{{ end }}"
  - title: What only the author said
    text: "{{ range .steps.exam.fields.only_author }}- {{ . }}\n{{ end }}"
  - title: What only the peer said
    text: "{{ range .steps.exam.fields.only_peer }}- {{ . }}\n{{ end }}"
  - title: The author's first position
    text: '{{ .steps.position.text }}'
  - title: The peer's opinion
    text: '{{ .steps.exam.text }}'
  - title: Discussion
    text: '{{ .steps.minutes.history }}'
  - text: 'STATUS: {{ .outputs.status }}'
