# yaml-language-server: $schema=../schemas/test.schema.json
#
# prr test runs these with no model. The replies are scripted, by STEP/ROLE; a call that has none
# gets the emptiest valid one.
cases:
  - name: a serious finding blocks the merge
    subject: &change |
      diff --git a/pay.py b/pay.py
      --- a/pay.py
      +++ b/pay.py
      @@ -1,2 +1,2 @@
       def can_pay(account, amount):
      -    return amount <= account.balance
      +    return amount >= account.balance
    replies:
      opening/first: &found {findings: [{title: The check is reversed, severity: high, file: pay.py, line: 2}]}
      ruling/judge: {summary: Overdrafts pass., responses: [{id: F1, stance: uphold}]}
    assert:
      - result.outcome == "failed"

  - name: one that the judge dismisses does not
    subject: *change
    replies:
      opening/first: *found
      ruling/judge: {summary: All is well., responses: [{id: F1, stance: dismiss, reason: Balances are stored negated.}]}
    assert:
      - result.outcome == "passed"

  - name: a change with no findings passes
    subject: *change
    assert:
      - result.outcome == "passed"
