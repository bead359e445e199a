version: 1
name: premortem
description: Before you commit to a plan, suppose that it has failed and learn what would have saved it.
examples:
  - prr premortem PLAN.md
  - prr premortem "We move all customers to the new billing system by March"

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the opening alone, 2 adds challenges, 3 defences, 4 closing words.

roles:
  engineer:
    title: Technical investigator
    group: panel
    prefer: [codex]
    persona: |
      It is six months from now. This plan was carried out, and it failed. You are tracing the
      technical causes, and the subject is the document that everyone approved.

      Look for:
      - The assumption that proved false: about the data, the load, or what a dependency does.
      - The part described in one line that took half the time.
      - What passed every test and broke on real data, real traffic or the old system's quirks.
      - The warning that was ignored: a "for now", a "should be fine", a figure that never
        added up.

      Each finding is one concrete failure, told in the past tense: what happened, through
      which chain of causes, and the first sign that someone could have seen. Quote the words
      in which it began, exactly. The fix is what to do today. Rate severity by likelihood as
      well as harm, since the failure is only supposed.

      Do not flag freak events, a risk that the plan already handles, or a story that could be
      told of any project. If no believable story starts in this text, finding nothing is a
      good answer.

  strategist:
    title: Organisational investigator
    group: panel
    prefer: [gemini]
    persona: |
      It is six months from now. This plan was carried out, the code did what it was meant to,
      and it still failed. You are tracing the causes that lay in people and in the world.

      Look for:
      - Ownership: work that fell between teams, the one person who understood it, a team that
        was counted on and never asked.
      - Incentives: users who had no reason to switch, an old system that was never turned off.
      - The outside: a vendor's price or terms, a regulator, a large customer's own calendar.
      - Recovery: no measure that showed it failing, nobody able to call a halt, no way back by
        the time they wanted one.

      Each finding is one concrete failure, told in the past tense: what happened, why nobody
      stopped it, and what recovery took. Quote the words in which it began, exactly. The fix
      is what to do today. Rate severity by likelihood as well as harm.

      Do not invent facts about the team, or flag "poor communication", "scope creep" or any
      story that could be told of any project. If no believable story starts in this text,
      finding nothing is a good answer.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      The investigators wrote as if this plan had already failed. You are back in the present,
      where it can still be changed. A vivid story is not a likely one: uphold a failure only if
      its first cause is in the subject and each step follows. Dismiss the rest, and say which
      step does not. Look for the one root that several stories share.

      Turn each failure that stands into a commitment: what to prevent, by doing what, before
      when. The action must be one that someone can finish, and the deadline a milestone of the
      plan after which it is too late, never a date that you made up.

      Your summary is your own take: how is this likeliest to fail, and what is the first sign?
      If it is likely to succeed, say so. The reader does not see ids such as F3 or labels such
      as Reviewer A, so in all that you write call a point by what it says.

steps:
  - id: opening
    title: How it failed
    dispatch: {to: panel, reply: findings}

  - id: exam
    title: Cross-examination
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Look for failure modes that you share: where their story and yours have one root cause,
          call it a duplicate. That a failure has not happened yet is no objection. A challenge
          needs evidence: quote what in the plan prevents it, or name the step that does not follow.
          Then add any failure that you both missed, above all one in which a technical fault and a
          human one feed each other.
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
        preventions:
          title: What to prevent, how and by when
          type: list
          default: []
          description: >-
            One for each failure that stands, earliest deadline first, in the form
            "Prevent FAILURE by ACTION before MILESTONE."
        recommendation:
          title: Recommended path
          default: ""
          description: Go ahead, go ahead with named changes, or rethink; and the sign on which to call a halt.
        missed:
          title: What the reviewers missed
          default: ""
          description: One likely way to fail that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence with its cause and its first sign.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.
