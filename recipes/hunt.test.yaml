# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: the findings of both looks reach the judge, who merges and rates them
    subject: &change |
      diff --git a/pay.py b/pay.py
      --- a/pay.py
      +++ b/pay.py
      @@ -1,4 +1,3 @@
       def pay(account, amount):
      -    if amount <= account.balance:
      +    if amount >= account.balance:
               account.balance -= amount
      -        account.save()
    replies:
      opening/first:
        findings:
          - {title: The balance check is reversed, severity: medium, certainty: certain,
             file: pay.py, line: 2, quote: "if amount >= account.balance:"}
      further/second:
        findings:
          - {title: The new balance is never saved, severity: high, certainty: likely, file: pay.py, line: 3}
          - {title: Overdrafts are allowed, severity: high, file: pay.py, line: 2}
          - {title: A payment has no receipt, severity: low, file: pay.py, line: 1}
      ruling/judge:
        summary: Payments are refused or lost.
        responses:
          - {id: F1, stance: uphold, severity: critical}
          - {id: F2, stance: uphold}
          - {id: F3, stance: duplicate, same_as: F1}
          - {id: F4, stance: dismiss, reason: It never had one.}
    assert:
      - map(result.calls, .step) == ["opening", "further", "ruling"]
      - map(findings, .id) == ["F1", "F2"] && findings[0].severity == "critical"
      - map(findings, .certainty) == ["certain", "likely"]

  - name: a small change with no findings costs two calls
    subject: *change
    assert:
      - result.usage.calls == 2 && !steps.ruling.ran && result.outcome == "passed"

  - name: one look goes straight to the judge
    subject: *change
    inputs: {looks: 1}
    replies:
      opening/first: {findings: [{title: The check is reversed, severity: high}]}
    assert:
      - map(result.calls, .step) == ["opening", "ruling"] && len(findings) == 1

  - name: a look that fails leaves the review incomplete, with what was found
    subject: *change
    replies:
      opening/first: {findings: [{title: The check is reversed, severity: high}]}
      further/second: {error: timeout}
    assert:
      - result.outcome == "incomplete" && len(result.findings) == 1
