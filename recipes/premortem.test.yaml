# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: two stories with one root become one prevention
    subject: Move all customers to the new billing system in one weekend.
    replies:
      opening/engineer:
        findings:
          - {title: Old discounts were imported as full price, severity: high, category: data, effort: medium,
             quote: in one weekend, detail: No invoice had been compared., fix: Bill in both systems for a month.}
      opening/strategist:
        findings: [{title: Finance first saw the invoices after they were sent, severity: high}]
      exam/engineer: {responses: [{id: F2, stance: duplicate, same_as: F1, reason: Nobody compared invoices.}]}
      exam/strategist: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: It is likeliest to fail through wrong invoices that nobody checked.
        fields:
          preventions: [Prevent wrong invoices by comparing a month of them before the first customer moves.]
          recommendation: Go ahead with a parallel run.
    assert:
      - len(findings) == 1 && findings[0].raised_by == ["engineer", "strategist"]
      - len(steps.ruling.fields.preventions) == 1

  - name: one round skips cross-examination
    subject: Move all customers in one weekend.
    inputs: {rounds: 1}
    replies:
      opening/engineer: {findings: [{title: The import overran, severity: high}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: Move all customers in one weekend.
    replies:
      opening/engineer: {findings: [{title: The import overran, severity: high}]}
      opening/strategist: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran
