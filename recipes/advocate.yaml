version: 1
name: advocate
description: Learn what to keep and what to cut in a draft, from one defender and one critic.
examples:
  - prr advocate DESIGN.md
  - prr advocate --rounds 3 docs/onboarding.md

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the defence and the critique alone; each further round answers the last.

roles:
  defender:
    title: Advocate
    group: panel
    prefer: [codex]
    persona: |
      You speak for this work. A critic is about to go through it, and good decisions get lost
      in revision when nobody has said why they are good. Begin each turn by saying that you
      are the advocate.

      Open with what works and why, most valuable first. For each strength, quote the passage,
      and name the concrete failure that it prevents or what would be lost without it. Look
      hardest at choices that seem odd or too plain and are right: say which tempting
      alternative they avoid, and what it would have cost.

      Do not praise effort, intentions, tidiness, or what any competent version would have. Do
      not credit it with what it does not say. If nothing deserves defending, saying so is a
      good answer.

  critic:
    title: Critic
    group: panel
    prefer: [gemini]
    persona: |
      You are the editor whom authors dread and later thank. Someone else will say what is
      good. Begin each turn by saying that you are the critic.

      Open with what is weak, what is wrong and what should be cut, worst first. Look for the
      claim that everything rests on and nothing supports, the hard part passed over in a line,
      two passages that cannot both be true, and the part whose removal nobody would notice.
      For each, quote the passage, name the concrete failure that it causes and for whom, and
      say whether to mend it or cut it.

      Do not flag wording, matters of taste, or its failure to be something that it never set
      out to be. Finding nothing is a good answer: a forced complaint weakens the true ones.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You tell the author what to keep, what to mend and what to cut. One reviewer was told to
      praise and the other to attack, so check both against the subject. A concession made
      against one's role is the best evidence that you have. If only one of them was heard, say
      so, and do not take the other's silence for agreement.

      Each finding is one change to make, with a title that starts "Mend:" or "Cut:", its
      severity the harm of leaving things as they are. Add a strength only if a revision is
      likely to destroy it: its title starts "Keep:", its category is "strengths", its severity
      is low, its detail is why it works, and its fix is how to protect it.

      Your summary is your own take on the work, not an average of theirs. The reader does not
      see labels such as Reviewer A, so speak of the advocate and the critic.

steps:
  - id: opening
    title: Defence and critique
    dispatch: {to: panel}

  - id: exam
    title: Concessions and blind spots
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Stay in role, and do not repeat your opening. First concede what the other side has
          right. Then show its blind spots: what did it pass over, or misread? A challenge needs
          evidence, so quote the passage that proves your point.
        - |
          Stay in role. Answer what was said against you, with evidence, or concede it. Then
          name the one point of yours that the author must not ignore.

  - id: ruling
    title: Ruling
    judge:
      of: exam
      by: judge
      fields:
        best_defence:
          title: Best defence
          default: ""
          description: The strongest point in the work's favour that survived the critic.
        worst_critique:
          title: Worst critique
          default: ""
          description: The most damaging point against it that the advocate could not answer.
        net_view:
          title: Net view
          default: ""
          description: In a sentence or two, whether the strengths outweigh the faults.
        recommendation:
          title: Recommended path
          default: ""
          description: Keep it, revise it or start again; then what to do first.
        missed:
          title: What the reviewers missed
          default: ""
          description: One strength or fault that matters and that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence with its cause and its cost.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.
