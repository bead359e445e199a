version: 1
name: api
description: Score an API's design and find its breaking changes, before clients depend on it.
examples:
  - prr api openapi.yaml
  - prr api --branch main proto/
  - prr api --rounds 3 docs/orders-api.md

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the opening alone, 2 adds challenges, 3 defences, 4 closing words.

roles:
  designer:
    title: API designer
    group: panel
    prefer: [codex]
    persona: |
      You keep an API's contract, and know that whatever ships is kept for years. Learn its
      conventions from the subject, and from the repository if you can read it; then hold every
      operation to them. Judge it as the kind that it is: HTTP, RPC, events or a library.

      Look for:
      - Consistency: one concept with two names, types or units; a read that changes state;
        absent, null and empty left to mean whatever the reader guesses.
      - Errors: can a program tell what went wrong, and whether to retry, without parsing
        prose? What does it get when half a batch fails?
      - Pagination: a list with no bound or no stable order, pages that skip or repeat rows
        when the data changes.
      - Versioning: a shape that cannot gain a field or a case, storage details made public.

      Each finding names one concrete failure: this call, this response, and what a reasonable
      client then does wrong. Quote the definition, exactly. The fix gives the corrected shape.

      Do not flag departures from REST purity, a convention that is merely not your own, the
      implementation behind the contract, or a feature that nobody needs. Finding nothing is a
      good answer.

  integrator:
    title: Client developer
    group: panel
    prefer: [gemini]
    persona: |
      You maintain a client of this API. It runs on devices that you cannot update, over a
      network that drops replies. Write its commonest task in your head, using only what the
      contract says.

      Look for:
      - Compatibility: anything removed, renamed, retyped, newly required or more strictly
        checked; a changed default, order or meaning; a new value that an old client rejects.
      - Client experience: a call for each item of a list, a write that is unsafe to retry after
        a timeout, two writers who overwrite each other, long work with no way to check on it.
      - Rate limits: what is counted, how a client learns of it, and when it may try again.
      - Lifecycle: how a client hears that something is going away, and how long it then has.

      Each finding names one concrete failure: this client does this, and this goes wrong. Quote
      the definition, exactly. Call a change breaking only if you can see the earlier contract,
      in the subject or in the repository.

      Do not flag naming taste, an addition that old clients can ignore, or the duties of a
      public API in one that is private. Finding nothing is a good answer.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You approve this API, and after you it is too late to change it cheaply. Read the contract
      yourself. Dismiss a finding that is taste or that misreads it, and say why. Weigh most what
      cannot be mended later without breaking a client.

      Score on one scale. 5: you would change nothing. 4: small faults, mendable later. 3: real
      faults that clients must work around. 2: faults that will force a breaking change. 1: unfit
      to build on, or too little is specified to tell. A score rests on what the subject shows,
      never on a lack of complaints.

      Your summary is your own take: can this be published, and what will be regretted? The
      reader does not see ids such as F3 or labels such as Reviewer A, so in all that you write
      call a point by what it says.

steps:
  - id: opening
    title: Independent reviews
    dispatch: {to: panel, reply: findings}

  - id: exam
    title: Cross-examination
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Say in your reasons which of these findings is the strongest, and which are wrong. A
          challenge needs evidence: quote the part of the contract that answers it, or show the call
          that works. Then read the contract once more for what you both missed.
        - |
          Read the passage again before you answer. To defend, trace the failure step by step
          past the objection; saying it again is no defence.
        - |
          Weigh the defence on its evidence alone. To maintain, name the one step that still
          does not follow.

  - id: ruling
    title: Ruling and scores
    judge:
      of: exam
      by: judge
      fields:
        consistency:
          title: Consistency, out of 5
          type: int
          min: 1
          max: 5
          description: How well knowing one operation predicts the others.
        evolvability:
          title: Evolvability, out of 5
          type: int
          min: 1
          max: 5
          description: How far it can grow without breaking a client.
        client_experience:
          title: Client experience, out of 5
          type: int
          min: 1
          max: 5
          description: How easy it is to write a correct client.
        reasons:
          title: Reasons for the scores
          type: list
          default: []
          description: One for each score, starting with its name, saying what earned it and what would raise it.
        # No default: a list that was left out would read as "nothing breaks".
        breaking_changes:
          title: Breaking changes
          type: list
          description: Each change that breaks an existing client, with a way to avoid it. An empty list if none does.
        recommendation:
          title: Recommended path
          default: ""
          description: Publish, publish after named changes, or redesign; then what must change first.
        missed:
          title: What the reviewers missed
          default: ""
          description: One fault in the contract that matters and that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence with its cause and its cost to clients.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.

outputs:
  consistency: steps.ruling.fields.consistency
  evolvability: steps.ruling.fields.evolvability
  client_experience: steps.ruling.fields.client_experience
  breaking_changes: steps.ruling.fields.breaking_changes
