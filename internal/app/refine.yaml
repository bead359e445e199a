# The step behind prr refine. It is run with the roles of the review that it follows, and
# the roles that are asked are put in the group below.
version: 1
name: refine
inputs:
  follow_up_review: {description: The report of the review so far}
  follow_up_question: {description: What the person asks}
steps:
  - id: follow_up
    title: Follow-up
    dispatch:
      to: follow_up_roles
      prompt: |
        You took part in the review below, which has ended.

        {{ data "the review" .inputs.follow_up_review }}

        The person who asked for it has a question. Answer that alone, in prose, with evidence.
        If it shows that the review was wrong, say so.

        {{ .inputs.follow_up_question }}
