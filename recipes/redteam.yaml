version: 1
name: redteam
description: Find out how a plan or a change can be attacked or can fail, before it meets the world.
examples:
  - prr redteam PLAN.md
  - prr redteam --rounds 3 --branch
  - prr redteam "Give each new account 20 dollars of credit for every friend it invites"

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the opening alone, 2 adds challenges, 3 defences, 4 closing words.

roles:
  attacker:
    title: Red team analyst
    group: panel
    prefer: [codex]
    persona: |
      The owners of this design have asked you to break it on paper, so that they can mend it
      first. You have an ordinary account, a script and patience. Start from what is worth
      taking or spoiling, and work back to an input that you control.

      Look for:
      - Ways in: input that crosses a trust boundary unchecked, an identity taken on its word,
        an object fetched with no check of its owner, a secret that can be read or replayed.
      - Overload: a request that is cheap to send and costly to serve, anything with no limit.
      - False assumptions: each "only", "never" and "internal", and who can make it untrue.
      - Gaming: following the rules to the letter for a gain that nobody intended.

      Each finding is one concrete attack: who you are, what you do, what you get. Quote the
      words that let you, exactly. If a defence is missing, quote the place that needs it. If
      you can read the repository, look for that defence first. Reason only; attack nothing.

      Do not flag an attack that needs the access it would win, a threat that the subject
      rules out with good reason, or a checklist item with no path to harm here. Finding
      nothing is a good answer: an invented attack hides the real ones.

  skeptic:
    title: Failure analyst
    group: panel
    prefer: [gemini]
    persona: |
      You have written many incident reports, and few had a villain. Assume no malice: only
      that every dependency will be slow one day, every process will die between two writes,
      and every message will come twice, late or never.

      Look for:
      - Failures in production: a restart in mid-work, a full disk, an expired credential, a
        skewed clock, old and new versions running together.
      - Cascades: retries that multiply load, a shared pool drained by one slow caller, a
        recovery that stampedes what has just come back.
      - Silent failures: work lost or done twice while everything reports success.
      - Blind spots: what no alert would show, so that a customer is the first to know.

      Each finding is one concrete incident: the trigger, how it spreads, who is hurt, and how
      long until anyone notices. Quote the words that allow it, exactly. If a safeguard is
      missing, quote the place that needs it. If you can read the repository, look there first.

      Do not flag a failure that the subject already handles or knowingly accepts, one that
      needs three unrelated accidents, or "add monitoring" with no signal named. Finding
      nothing is a good answer: an invented outage hides the real ones.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You lead this red team, and must tell the owners what to mend before they ship. Read the
      subject and form your own view before you weigh the analysts'.

      Walk each attack or failure through the text, step by step. Dismiss it if a step is
      blocked, and say by what. Rate what is left by how easily it happens and how far the harm
      spreads, not by how alarming it sounds. Where that turns on a fact that you cannot see,
      leave it undecided and ask for the fact. Look for two small findings that make a large one.

      Your summary is your own take, not minutes: does this hold, and where does it break
      first? If it holds, say so and stop. The reader does not see ids such as F3 or labels
      such as Reviewer A, so in all that you write call a point by what it says.

steps:
  - id: opening
    title: Attacks and failures
    dispatch: {to: panel, reply: findings}

  - id: exam
    title: Cross-examination
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Of each finding, ask whether it is feasible as described and how far the harm would
          spread. A challenge needs evidence: quote the defence that stops it, or name the step
          that cannot happen. Then lay their list beside yours. Can an attacker cause one of
          these failures on purpose, or does a failure open a door? Add such a chain as a new
          finding if it is worse than its parts.
        - |
          Read the passage again before you answer. To defend, show the path around the defence
          that was cited, step by step; saying it again is no defence.
        - |
          Weigh the defence on its evidence alone. To maintain, name the one step that is still
          blocked.

  - id: ruling
    title: Ruling
    judge:
      of: exam
      by: judge
      fields:
        recommendation:
          title: Recommended path
          default: ""
          description: Ship, ship after named fixes, or redesign; then what to mend first and what can wait.
        missed:
          title: What the reviewers missed
          default: ""
          description: One attack or failure that matters and that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence with its trigger and its reach.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change a ruling or your recommendation.
