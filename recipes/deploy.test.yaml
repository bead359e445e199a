# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: a NO-GO is an output, not a gate
    subject: Drop the column legacy_id, then deploy to all regions at once.
    replies:
      opening/releaser:
        findings:
          - {title: The old version cannot run without the column, severity: critical, category: data, effort: low,
             quote: Drop the column legacy_id, detail: A rollback would fail on every query., fix: Drop it a release later.}
      opening/operator:
        findings:
          - {title: A fault reaches every region together, severity: high, category: operations, effort: low,
             quote: all regions at once, detail: No region is left to take the traffic., fix: Start with the smallest.}
      exam/releaser: {responses: [{id: F2, stance: accept}]}
      exam/operator: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: NO-GO, since it cannot be rolled back.
        fields:
          verdict: NO-GO
          blockers: [Take the column drop out of this release.]
          monitoring: ["Errors by region, under 0.1% (proposed), for an hour."]
          rollback_trigger: Errors above 1% (proposed) for five minutes.
          recommendation: NO-GO. Release the code first, one region at a time.
    assert:
      - outputs.verdict == "NO-GO" && result.outcome == "passed"

  - name: a GO from a whole review
    subject: Change the footer's text.
    inputs: {rounds: 1}
    replies:
      ruling/judge: {summary: GO., fields: {verdict: GO}}
    assert:
      - outputs.verdict == "GO" && result.usage.calls == 3

  - name: a GO with a reviewer lost is not confirmed
    subject: Change the footer's text.
    replies:
      opening/operator: {error: timeout}
      ruling/judge: {summary: GO., fields: {verdict: GO}}
    assert:
      - result.degraded && outputs.verdict == "UNCONFIRMED"

  - name: a GO with a blocker is not confirmed
    subject: Drop the column legacy_id.
    replies:
      ruling/judge: {summary: GO., fields: {verdict: GO, blockers: [Take a backup first.]}}
    assert:
      - outputs.verdict == "UNCONFIRMED"

  - name: with no judge there is no verdict
    subject: Change the footer's text.
    replies:
      ruling/judge: {error: timeout}
    assert:
      - result.outcome == "incomplete" && result.outputs.verdict == ""

  - name: a ruling that leaves out the verdict is asked for again
    subject: Drop the column legacy_id.
    replies:
      ruling/judge:
        - '{"summary": "Looks fine."}'
        - {summary: NO-GO., fields: {verdict: NO-GO}}
    assert:
      - outputs.verdict == "NO-GO"
