# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: a finding goes through cross-examination to the judge
    subject: &change |
      diff --git a/pay.py b/pay.py
      --- a/pay.py
      +++ b/pay.py
      @@ -1,4 +1,4 @@
       def pay(account, amount):
      -    if amount <= account.balance:
      +    if amount >= account.balance:
               account.balance -= amount
               account.save()
    replies:
      opening/inspector:
        findings:
          - {title: The balance check is reversed, severity: critical, category: correctness, effort: low,
             file: pay.py, line: 2, quote: "if amount >= account.balance:",
             detail: Paying 100 from a balance of 10 succeeds., fix: Restore the comparison.}
      opening/architect: {findings: []}
      exam/architect: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: The change allows overdrafts and refuses ordinary payments.
        responses: [{id: F1, stance: uphold}]
        fields: {recommendation: Do not merge.}
    assert:
      - findings[0].status == "consensus" && findings[0].in_diff
      - "!roles.tester.seated && !result.degraded"

  - name: it stops when nobody found anything
    subject: *change
    assert:
      - result.usage.calls == 2 && !steps.ruling.ran
      - result.outcome == "passed" && result.reason contains "2 reviewers found nothing"

  - name: finding nothing is not clean when a reviewer was lost
    subject: *change
    replies:
      opening/inspector: {error: timeout}
    assert:
      - result.degraded && result.reason startsWith "This is not a clean review."

  - name: stopping does not get a lost reviewer past a gate
    subject: *change
    fail-on: high
    replies:
      opening/inspector: {error: timeout}
    assert:
      - result.outcome == "incomplete"

  - name: a finding in an invented file does not call the judge
    subject: *change
    replies:
      opening/architect: {findings: [{title: Refunds break, severity: high, file: refund.py}]}
    assert:
      - result.dropped[0].status == "ungrounded" && !steps.ruling.ran

  - name: a third reviewer joins when there is a provider for it
    subject: *change
    replies:
      opening/tester: {findings: [{title: No test pays less than the balance, severity: medium}]}
    assert:
      - findings[0].raised_by == ["tester"]
      - map(filter(result.calls, .step == "exam"), .role) == ["inspector", "architect"]

  - name: one round skips cross-examination
    subject: *change
    inputs: {rounds: 1}
    replies:
      opening/inspector: {findings: [{title: The check is reversed, severity: high}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]
