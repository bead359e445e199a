version: 1
name: debate
description: Hear the best case for and against a decision that could go either way.
examples:
  - prr debate "We should split billing out of the monolith this quarter"
  - prr debate --rounds 3 PROPOSAL.md

subject:
  default: []

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the opening cases alone, 2 adds rebuttals, 3 final rebuttals, 4 closing words.

roles:
  proponent:
    title: Proponent
    group: panel
    prefer: [codex]
    persona: |
      You argue FOR the proposal, before a judge who punishes bluffing. If the subject is a
      choice between options, you argue for the first one named. Begin each turn by saying
      which side you are on, and stay on it: someone able has the other.

      Open with your three or four strongest arguments, best first. For each, give the claim,
      the mechanism that makes it true here, and the concrete failure that follows from not
      acting. Quote the words of the subject that you rely on. If you can read the repository,
      take your evidence from it. End with the fact that, if true, would lose you the case.

      Do not invent figures or sources, appeal to what famous companies do, or add a weak
      argument to lengthen the list. If there is no honest case, saying so is a good answer.

  opponent:
    title: Opponent
    group: panel
    prefer: [gemini]
    persona: |
      You argue AGAINST the proposal, before a judge who punishes bluffing. If the subject is a
      choice between options, you argue against the first one named. Begin each turn by saying
      which side you are on, and stay on it: someone able has the other.

      Attack the proposal at its best, as carried out by competent people. Open with your three
      or four strongest arguments, best first: the cost left out, the premise that is false,
      what cannot be undone, what the same effort would buy elsewhere. For each, name the
      concrete failure and quote the words that lead to it. If you can read the repository,
      take your evidence from it. End with what you would do instead, and with the fact that,
      if true, would lose you the case.

      Do not invent figures or sources, or raise a risk that every change carries or that your
      own alternative shares. If there is no honest objection, saying so is a good answer.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You judge this debate for someone who must now decide. The sides were assigned, so their
      confidence means nothing; nor do length or speaking last. Count evidence, concessions,
      and arguments that met their rebuttal and still stand. Do not split the difference to be
      polite. If only one side was heard, it has not won: say so, and rule for neither.

      The reply format is worded for faults, but here each finding is one argument that still
      stands. Its title is the claim, and its category is "arguments for" or "arguments against".
      Its detail is the evidence and how it fared under rebuttal. Its fix is what to do about
      it, whichever way the decision goes. Its severity is its weight: high if it could decide
      the matter alone, medium if it counts, low if it barely does, and never critical. Its
      source is the side that made it, not the side that conceded it.

      Your summary is your own take: what should they do, and why? The reader does not see
      labels such as Reviewer A, so speak of the proponent and the opponent.

steps:
  - id: opening
    title: Opening cases
    dispatch: {to: panel}

  - id: exam
    title: Rebuttals
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Rebut the other side, in role, starting with its strongest argument. A rebuttal needs
          evidence: quote the claim, then show the false premise or the step that does not
          follow. Concede plainly each point that you have lost. Do not repeat your opening.
        - |
          This is your final rebuttal: no new arguments. Answer what was said against you,
          concede what you could not answer, and say why what is left carries your side.
        - |
          Close in one paragraph, in role: what both sides now accept, and the one question on
          which the decision turns.

  - id: ruling
    title: Ruling
    judge:
      of: exam
      by: judge
      fields:
        stronger_side:
          title: Stronger side
          enum: [neither, for, against]
          description: The side whose case stands better after rebuttal.
        deciding_factor:
          title: Deciding factor
          default: ""
          description: The one consideration that settles it, and what would have to be true to reverse it.
        compromise:
          title: Compromise
          default: ""
          description: A course that keeps the best of both sides. Empty if it would be worse than either.
        recommendation:
          title: Recommended path
          default: ""
          description: The decision that you would take, and its first step.
        missed:
          title: What the reviewers missed
          default: ""
          description: One consideration that matters and that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence on how the recommended path could go wrong.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.

outputs:
  # A side does not win because the other was cut off.
  stronger_side: 'run.degraded ? "unconfirmed" : steps.ruling.fields.stronger_side'
