cases:
  - name: a high finding blocks the merge
    review: gate.go
    files: &files
      gate.go: |
        package gate

        func passes(unread int) bool { return unread >= 0 }
    replies:
      opening/first: {findings: [{title: Unread files pass, severity: high, file: gate.go, quote: return unread >= 0}]}
      ruling/judge: {summary: It is real., responses: [{id: F1, stance: uphold}]}
    assert:
      - result.outcome == "failed"
      - findings[0].line == 3

  - name: a medium finding does not
    review: gate.go
    files: *files
    replies:
      opening/first: {findings: [{title: The name misleads, severity: medium, file: gate.go, quote: return unread >= 0}]}
      ruling/judge: {summary: It is real., responses: [{id: F1, stance: uphold}]}
    assert:
      - result.outcome == "passed"
      - len(findings) == 1
