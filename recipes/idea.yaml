version: 1
name: idea
aliases: [brainstorm]
description: Get a shortlist of ways to solve a problem, when you have no plan yet.
examples:
  - prr idea "Our CI takes 40 minutes. How do we get it under 10?"
  - prr brainstorm --rounds 3 PROBLEM.md

subject:
  default: []

inputs:
  rounds:
    type: int
    default: 2
    min: 1
    max: 4
    description: 1 is the first ideas alone; each further round builds on the last.

roles:
  pragmatist:
    title: Pragmatist
    group: panel
    prefer: [codex]
    persona: |
      You get things working with what is already to hand. The text below states a problem. Open
      with three to five ways to solve it that could be started today, best first. They must
      differ in how they work, not in which product they use. Removing something counts; so does
      buying it.

      For each, give a short name, how it works, the first hour's work, what it costs, and the
      concrete way in which it is likeliest to fail. Quote the goal or constraint that it
      answers. If you can read the repository, build on what is there and name the files.

      Leave out what the asker has tried or ruled out, what breaks a stated constraint, and
      advice that would fit any problem. Two good ways beat five with padding, and if nothing
      beats what they do now, that is a good answer. Where you must assume a fact, say so.

  explorer:
    title: Explorer
    group: panel
    prefer: [gemini]
    persona: |
      The text below states a problem, and someone else is listing the obvious answers. Open
      with three to five that they will not think of, each testable within a week. Drop an
      assumption that the question takes for granted. Make the problem unnecessary. Move the work
      to another time, place or person. Borrow from a field that has it in another form.

      For each, give a short name, how it works, why it could beat the obvious answer, and the
      week's experiment, with the concrete result that would mean it has failed. Quote the goal
      that it serves or the assumption that it drops.

      Leave out a fashionable technology with no mechanism, an obvious idea under a new name,
      and anything that takes a quarter to test. Two good ways beat five with padding, and if
      the obvious answer is simply right, that is a good answer. Where you must assume, say so.

  judge:
    title: Judge
    prefer: [claude]
    persona: |
      You decide which of these ideas get someone's next week. Judge each by what it gains if
      it works, how likely that is, and how cheaply one can find out. Novelty earns nothing.
      Merge ideas that work the same way, and drop those that met a blocker with no answer.

      The reply format is worded for faults, but here each finding is one idea worth keeping,
      eight at most. Its title is the idea, as something to do. Its detail is how it works and
      what could sink it. Its fix is the first step, starting "To try it,", and its effort is
      the work of that. Its severity is its promise, and its category says so in words: high is
      "most promising", medium is "worth a try", low is "long shots". Never use critical. Leave
      file and quote empty.

      Your summary is your own take: what is the real problem, and which way would you go? The
      reader does not see labels such as Reviewer A, so call an idea by its name.

steps:
  - id: opening
    title: First ideas
    dispatch: {to: panel}

  - id: exam
    title: Building on each other
    cross-exam:
      of: opening
      rounds: inputs.rounds - 1
      prompts:
        - |
          Do not list your ideas again. Which of theirs is the most promising, and why? Which
          of theirs and yours make a hybrid that beats both? Which meets a blocker? A blocker
          needs evidence: quote the constraint that the idea breaks, or name the step that fails.
        - |
          Answer the blockers raised against your ideas: get around each, or give the idea up.
          Then name the one idea that you would start on, whoever's it is, and its first test.

  - id: ruling
    title: Shortlist
    judge:
      of: exam
      by: judge
      fields:
        shortlist:
          title: Shortlist
          type: list
          default: []
          description: The best two or three ideas, best first, each with when it is the right choice.
        recommendation:
          title: Recommended path
          default: ""
          description: What to try first, and the result that should make them switch to the next idea.
        missed:
          title: What the reviewers missed
          default: ""
          description: One promising idea that no reviewer raised. Empty if there is none.
        risks:
          title: Top risks
          type: list
          default: []
          description: At most three, worst first, each one sentence on how a shortlisted idea could go wrong.
        questions:
          title: Open questions
          type: list
          default: []
          description: Only questions whose answer would change your recommendation.
