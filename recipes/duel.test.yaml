# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: each finding lands in its section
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
      opening/first:
        findings:
          - {title: The balance check is reversed, severity: critical, file: pay.py, quote: "if amount >= account.balance:",
             detail: Paying 100 from a balance of 10 succeeds., fix: Restore the comparison.}
          - {title: Ordinary payments are skipped with no error, severity: high, detail: The caller takes them for paid.}
          - {title: Two payments can race, severity: medium, detail: Both read the same balance.}
          - {title: The balance is never saved, severity: high}
      opening/second: {findings: []}
      exam/second:
        - responses:
            - {id: F1, stance: accept}
            - {id: F2, stance: challenge, reason: It never raised an error.}
            - {id: F3, stance: challenge, reason: The race was there before.}
            - {id: F4, stance: challenge, reason: The last line saves it.}
          findings:
            - {title: An overdrawn account can pay any amount, severity: high, detail: Every amount passes the check.}
            - {title: Paying zero saves an empty account again, severity: medium}
        - responses:
            - {id: F2, stance: yield}
            - {id: F3, stance: maintain, reason: The change does not widen it.}
      exam/first:
        responses:
          - {id: F2, stance: defend, reason: "It did not, but now every normal payment takes that path."}
          - {id: F3, stance: defend, reason: The change touches the racing line.}
          - {id: F4, stance: concede}
    assert:
      - map(take(result.report, 4), .findings) == [["F1"], ["F2"], ["F3"], ["F5"]]
      - result.report[4].text contains "(5) Paying zero"
      - map(result.dropped, .status) == ["withdrawn"]

  - name: a low finding stands only as consensus
    subject: *change
    replies:
      opening/first: {findings: [{title: Agreed, severity: low}, {title: Disputed, severity: low}, {title: Alone, severity: low}]}
      exam/second: {responses: [{id: F1, stance: accept}, {id: F2, stance: challenge}]}
    assert:
      - map(findings, .title) == ["Agreed"]
      - map(result.dropped, .status) == ["ignored", "ignored"]

  - name: it ends after the opening when nobody found anything
    subject: *change
    assert:
      - result.usage.calls == 2
      - result.report[0].text contains "no finding stands"

  - name: finding nothing is not clean when a reviewer was lost
    subject: *change
    replies:
      opening/second: {error: timeout}
    assert:
      - result.degraded && last(result.report).text startsWith "This is not a whole duel."
      - none(result.report, .text contains "no finding stands")
