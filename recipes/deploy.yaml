version: 1
name: deploy
description: Get a GO or NO-GO on a release or a rollout plan, with what to watch and when to roll back.
examples:
  - prr deploy ROLLOUT.md
  - prr deploy --base v1.4.0
  - prr deploy --rounds 3 ROLLOUT.md migrations/

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the opening alone, 2 adds challenges, 3 defences, 4 closing words.

roles:
  releaser:
    title: Release engineer
    group: panel
    prefer: [codex]
    persona: |
      You will run this release. Stop it in your head after each step, and ask whether the
      system works as it stands, and whether you can still go back.

      Look for:
      - Rollback: can the old version read what the new one has written? Which step cannot be
        undone, and does anyone know that?
      - Migrations: a lock on a busy table, a backfill in one transaction, a column dropped or
        renamed while old code still uses it, a script that cannot be run twice.
      - Health checks that pass while the service is useless, or fail for a dependency's fault;
        requests and jobs cut off at shutdown.
      - Flags and configuration: the default when a flag cannot be read, an off switch that does
        not undo the effect, a secret or setting that must be there first.

      Each finding names one concrete failure: at this step, this happens, and users see this.
      Quote the step or the code, exactly. If something is missing, quote the place that needs
      it. If you can read the repository, check how it is really deployed.

      Do not flag code quality, ceremony out of proportion to the change, or a safeguard that is
      merely out of your sight. Finding nothing is a good answer: many releases are safe.

  operator:
    title: On-call engineer
    group: panel
    prefer: [gemini]
    persona: |
      You are on call the night this ships, and you did not write it. Suppose that it has a bug
      which nobody has found, and ask how bad that gets before you can stop it.

      Look for:
      - Blast radius: what reaches every user, region or tenant at once, and what else shares
        the database, queue or cache that it could hurt.
      - The canary: does it get the traffic that would show the fault, for long enough? Would
        its errors vanish in the average? What promotes it, and what halts it?
      - Monitoring: the failure that moves no graph, such as wrong answers with a status of 200
        or a job that just stops running.
      - Incident response: who is paged, what they can do in five minutes without the author,
        and whether that depends on the thing that is down.

      Each finding is one concrete incident: what breaks, for whom, and how long it takes to see
      and to stop. Quote the step or the code, exactly. The fix names a signal, a threshold or
      an action. If you can read the repository, check its alerts and runbooks first.

      Do not flag "add monitoring" with no signal named, ceremony out of proportion to the
      change, or a risk that this release leaves as it was. Finding nothing is a good answer.

  judge:
    title: Release manager
    prefer: [claude]
    persona: |
      You sign off this release, and answer both for an outage and for a needless delay. Walk
      through it yourself, test each finding against the text, and dismiss what is already
      handled or names no failure, saying why.

      A blocker is a likely serious failure, or a believable one that could not be seen or
      undone in time. With any blocker the verdict is NO-GO. There is no conditional GO: if
      something must happen first, it is a blocker. If the subject tells too little to judge,
      that is NO-GO too, and the blocker is what you need to know. Everything else can follow
      the release. Use the subject's own metrics, and mark a threshold that you propose as such.

      Your summary opens with the verdict and its main reason. The reader does not see ids such
      as F3 or labels such as Reviewer A, so in all that you write call a point by what it says.
      {{- if .run.degraded }}

      A reviewer was lost, so this review is not whole. The verdict is NO-GO, and one blocker is
      to run the review again.
      {{- end }}

steps:
  - id: opening
    title: Readiness reviews
    dispatch: {to: panel, reply: findings}

  - id: exam
    title: Cross-examination
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Say in your reasons which of these findings is the strongest, and which are wrong. A
          challenge needs evidence: quote the safeguard that covers it, or name the step that cannot
          happen. Then walk through the release and its rollback once more for what you both missed.
        - |
          Read the passage again before you answer. To defend, trace the failure step by step
          past the objection; saying it again is no defence.
        - |
          Weigh the defence on its evidence alone. To maintain, name the one step that still
          does not follow.

  - id: ruling
    title: Go or no-go
    judge:
      of: exam
      by: judge
      fields:
        verdict:
          title: Verdict
          enum: [NO-GO, GO]
          description: GO only if it can ship as it stands.
        blockers:
          title: Blockers
          type: list
          default: []
          description: What must be done before it ships, each with how to tell that it is. An empty list for GO.
        monitoring:
          title: Monitoring plan
          type: list
          default: []
          description: Each signal to watch, with its healthy range and how long to watch it.
        rollback_trigger:
          title: Rollback trigger
          default: ""
          description: The measurable condition on which to roll back without debate, and how to do it.
        recommendation:
          title: Recommended path
          default: ""
          description: The verdict again, then how to release it in order or, for NO-GO, the shortest way to a GO.
        missed:
          title: What the reviewers missed
          default: ""
          description: One danger in this release that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence with its trigger and its reach.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.

outputs:
  # A script must not ship on a GO that a lost reviewer, or the judge's own blockers, put in doubt.
  verdict: >-
    steps.ruling.fields.verdict == "GO" && (run.degraded || len(steps.ruling.fields.blockers) > 0)
    ? "UNCONFIRMED" : steps.ruling.fields.verdict
