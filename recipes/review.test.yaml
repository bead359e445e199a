# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: a point that both raise is one finding, and the judge fills the packet
    subject: Rename the column email to address, then deploy the code that reads it.
    replies:
      opening/builder:
        summary: The steps are in the wrong order.
        findings:
          - {title: Old code fails once the column is renamed, severity: high, category: data, effort: low,
             quote: Rename the column email to address, detail: Each login queries email until the deploy ends.,
             fix: "Add the new column, write to both, and drop the old one later."}
      opening/architect:
        summary: There is no way back.
        findings:
          - {title: Old and new code cannot run together, severity: medium, detail: A rolling deploy runs both.}
      exam/builder: {responses: [{id: F2, stance: duplicate, same_as: F1}]}
      exam/architect: {responses: [{id: F1, stance: duplicate, same_as: F2}]}
      ruling/judge:
        summary: As ordered, this stops logins for the length of the deploy.
        responses: [{id: F1, stance: uphold, reason: Nothing serves the old name.}]
        fields:
          recommendation: Go ahead once the rename is split into three releases.
          missed: Reports that read the table directly also use the old name.
          risks: [Logins fail during the deploy.]
          questions: ["Who else reads this table?"]
    assert:
      - len(findings) == 1 && findings[0].status == "consensus" && findings[0].severity == "high"
      - findings[0].raised_by == ["builder", "architect"]
      - map(result.fields, .name) == ["recommendation", "missed", "risks", "questions"]
      - result.outcome == "passed" && result.usage.calls == 5

  - name: by default a challenge gets no defence
    subject: Cache prices for an hour.
    replies:
      opening/builder: {findings: [{title: Prices go stale, severity: high}]}
      exam/architect: {responses: [{id: F1, stance: challenge, reason: They change once a day.}]}
    assert:
      - findings[0].status == "contested"
      - none(result.calls, .step == "exam" && .role == "builder")

  - name: four rounds let the challenger yield
    subject: Cache prices for an hour.
    inputs: {rounds: 4}
    replies:
      opening/builder: {findings: [{title: Prices go stale, severity: high}]}
      exam/architect:
        - responses: [{id: F1, stance: challenge, reason: They change once a day.}]
        - responses: [{id: F1, stance: yield}]
      exam/builder: {responses: [{id: F1, stance: defend, reason: A sale starts at any minute.}]}
    assert:
      - findings[0].status == "survived"

  - name: the judge still looks when the reviewers find nothing
    subject: Cache prices for an hour.
    replies:
      ruling/judge: {summary: One gap., findings: [{title: The key leaves out the currency, severity: high}]}
    assert:
      - findings[0].raised_by == ["judge"]
      - result.usage.calls == 3

  - name: one round skips cross-examination
    subject: Cache prices for an hour.
    inputs: {rounds: 1}
    replies:
      opening/builder: {findings: [{title: Prices go stale, severity: high}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: Cache prices for an hour.
    replies:
      opening/builder: {findings: [{title: Prices go stale, severity: high}]}
      opening/architect: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran

  - name: with no reviewer there is no review
    subject: Cache prices for an hour.
    replies:
      opening/builder: {error: timeout}
      opening/architect: {error: quota}
    assert:
      - result.outcome == "incomplete" && !steps.ruling.ran
