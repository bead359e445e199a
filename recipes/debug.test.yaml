# Every reply here is scripted.
cases:
  - name: approval ends it at once
    subject: &first Logins fail at midnight, because the cache expires in local time.
    assert:
      - outputs.verdict == "APPROVED" && outputs.rounds == 1 && len(result.calls) == 1
      - outputs.text == subject.text && outputs.changes == ""
      - 'last(result.report).text == "VERDICT: APPROVED"'

  - name: a minor point costs no revision
    subject: *first
    replies:
      review/reviewer: {findings: [{title: The log has no time zone, severity: low}]}
    assert:
      - outputs.verdict == "APPROVED" && outputs.issues == 1 && !steps.revise.ran

  - name: the revised text is reviewed and approved
    subject: *first
    replies:
      review/reviewer:
        - &fault {findings: [{title: Nothing else happens at midnight, severity: critical, quote: at midnight}]}
        - {findings: [{title: Name the key, severity: low, quote: The key rotates}]}
      revise/author: &revision {text: "The key rotates at midnight, and the cache keeps the old one."}
    assert:
      - outputs.verdict == "APPROVED" && outputs.rounds == 2 && len(result.calls) == 3
      - len(findings) == 1 && findings[0].grounding == "found"
      - outputs.changes contains "+The key rotates"

  - name: the third review is the last, and no revision follows it
    subject: *first
    replies:
      review/reviewer:
        - *fault
        - *fault
        - findings:
            - {title: Nothing else happens at midnight, severity: critical}
            - {title: The clocks agree, severity: medium}
      revise/author:
        - *revision
        - {text: "Rotation at midnight leaves the old key in the cache.", fields: {declined: ["The clocks agree: both use one time server."]}}
    assert:
      - outputs.rounds == 3 && len(result.calls) == 5 && hasPrefix(outputs.text, "Rotation")
      - any(result.report, .text contains "both use one time server")
      - any(result.report, .text contains "Do not proceed")
      - 'last(result.report).text == "VERDICT: REVISE issues=2 critical=1"'

  - name: a fault short of critical means not yet
    subject: *first
    replies:
      review/reviewer: [&medium {findings: [{title: The clocks agree, severity: medium}]}, *medium, *medium]
      revise/author: [*revision, {text: It is the key.}]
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
