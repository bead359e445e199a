# Every reply here is scripted.
cases:
  - name: nothing found
    subject: &diff |
      --- a/pay.go
      +++ b/pay.go
      @@ -1 +1 @@
      -err := charge(card)
      +_ = charge(card)
    assert:
      - outputs.verdict == "APPROVED" && len(result.calls) == 1
      - 'last(result.report).text == "VERDICT: issues=0 critical=0"'

  - name: faults are counted, with no second round
    subject: *diff
    replies:
      review/reviewer:
        findings:
          - {title: A failed charge ships the order, severity: critical, file: pay.go, quote: _ = charge(card)}
          - {title: Nothing is logged, severity: low}
    assert:
      - outputs.verdict == "REVISE" && len(result.calls) == 1 && findings[0].line == 1
      - any(result.report, .text contains "Do not proceed")
      - 'last(result.report).text == "VERDICT: issues=2 critical=1"'

  - name: anything above low means revise
    review: [pay.go]
    files: {pay.go: "_ = charge(card)\n"}
    replies:
      review/reviewer: {findings: [{title: The error is dropped, severity: medium, file: pay.go}]}
    assert:
      - outputs.verdict == "REVISE" && any(result.report, .text contains "Not yet")

  - name: minor points and invented files do not
    subject: *diff
    replies:
      review/reviewer:
        findings:
          - {title: Nothing is logged, severity: low}
          - {title: Refunds break, severity: critical, file: refund.go}
    assert:
      - outputs.verdict == "APPROVED" && outputs.issues == 1 && outputs.critical == 0

  - name: a failed review approves nothing
    subject: *diff
    replies:
      review/reviewer: {error: timeout}
    assert:
      - result.outcome == "incomplete" && len(result.report) == 0
