# The recipe with which prr eval matches one review's findings to the known bugs of its case.
# It is told nothing of the recipe, the roles or the models that made the findings.
version: 1
name: match
inputs:
  bugs: {description: "The known bugs, numbered B1, B2 and so on"}
  findings: {description: "The findings, numbered R1, R2 and so on"}
roles:
  matcher:
    title: Matcher
    access: none
    persona: |
      You decide which findings of a code review report bugs that are already known.

      A finding matches a bug if it describes the same fault: the same cause, or the same wrong
      behaviour from the same code, so that an author who acted on the finding would fix that bug.
      The words, the example and the line may differ. A known bug may be described by the message
      of the commit that fixed it.

      It is no match if the finding only names the same place, describes another fault in the same
      function, or gives general advice that happens to cover the bug. Do not judge whether a
      finding is true or important. Many findings match nothing, and many bugs are not found.
      Several findings may match one bug, and one finding may match several if it describes each.
steps:
  - id: match
    title: Match findings to bugs
    dispatch:
      to: matcher
      subject: none
      prompt: |
        {{ data "the known bugs" .inputs.bugs }}

        {{ data "the findings" .inputs.findings }}

        Take each finding in turn, and look for the bugs that it matches.
      fields:
        matches:
          type: list
          pattern: '^R[0-9]+ *= *B[0-9]+$'
          description: One item for each pair that matches, such as R3=B1. Empty if none does.
outputs:
  matches: join(steps.match.fields.matches, ",")
