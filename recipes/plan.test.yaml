# Every reply here is scripted.
cases:
  - name: approval ends it at once
    subject: &first Copy the orders to the new table, then drop the old one.
    assert:
      - outputs.verdict == "APPROVED" && outputs.rounds == 1 && len(result.calls) == 1
      - outputs.text == subject.text && outputs.changes == ""
      - 'last(result.report).text == "VERDICT: APPROVED"'

  - name: a minor point costs no revision
    subject: *first
    replies:
      review/reviewer: {findings: [{title: No owner is named, severity: low}]}
    assert:
      - outputs.verdict == "APPROVED" && outputs.issues == 1 && !steps.revise.ran

  - name: the revised text is reviewed and approved
    subject: *first
    replies:
      review/reviewer:
        - &fault {findings: [{title: Orders placed during the copy are lost, severity: critical, quote: drop the old one}]}
        - {findings: [{title: Say for how long, severity: low, quote: Write to both tables}]}
      revise/author: &revision {text: "Write to both tables, copy the orders, then drop the old one."}
    assert:
      - outputs.verdict == "APPROVED" && outputs.rounds == 2 && len(result.calls) == 3
      - len(findings) == 1 && findings[0].grounding == "found"
      - outputs.changes contains "+Write to both tables"

  - name: the third review is the last, and no revision follows it
    subject: *first
    replies:
      review/reviewer:
        - *fault
        - *fault
        - findings:
            - {title: Orders placed during the copy are lost, severity: critical}
            - {title: No way back, severity: medium}
      revise/author:
        - *revision
        - {text: "Stop the shop, copy the orders, then drop the old one.", fields: {declined: ["No way back: there is a nightly backup."]}}
    assert:
      - outputs.rounds == 3 && len(result.calls) == 5 && hasPrefix(outputs.text, "Stop the shop")
      - any(result.report, .text contains "there is a nightly backup")
      - any(result.report, .text contains "Do not proceed")
      - 'last(result.report).text == "VERDICT: REVISE issues=2 critical=1"'

  - name: a fault short of critical means not yet
    subject: *first
    replies:
      review/reviewer: [&medium {findings: [{title: No way back, severity: medium}]}, *medium, *medium]
      revise/author: [*revision, {text: Copy them.}]
    assert:
      - outputs.verdict == "REVISE" && outputs.critical == 0
      - any(result.report, .text contains "Not yet" && .text contains "under half the length")
      - any(result.report, .text contains "Nothing was declined")

  - name: a failed review approves nothing
    subject: *first
    replies:
      review/reviewer: [*fault, {error: timeout}]
      revise/author: *revision
    assert:
      - result.outcome == "incomplete" && len(result.report) == 0

  - name: a failed revision approves nothing
    subject: *first
    replies:
      review/reviewer: *fault
      revise/author: {error: timeout}
    assert:
      - result.outcome == "incomplete" && len(result.findings) == 1

  - name: an empty revision approves nothing
    subject: *first
    replies:
      review/reviewer: *fault
      revise/author: {text: ""}
    assert:
      - result.outcome == "incomplete"
