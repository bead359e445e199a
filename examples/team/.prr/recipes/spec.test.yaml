# The replies are scripted: these cases test the policy, not the models.
cases:
  - name: a note is raised, then settled
    subject: Refunds are sent soon.
    replies:
      polish/implementer: Refunds are sent soon. [CLARIFY] Within a minute, or within a day?
      polish/editor: Refunds are sent within a day.
    assert:
      - steps.polish.converged && steps.polish.passes == 2
      - outputs.document == "Refunds are sent within a day."

  - name: a note that stays open goes to the person
    subject: Refunds are sent soon.
    inputs: {passes: 2}
    replies:
      polish/editor: Refunds are sent within a day. [CONTESTED] Within an hour.
    assert:
      - result.gate[0].triggered
      - result.report[0].text contains "Within an hour"
