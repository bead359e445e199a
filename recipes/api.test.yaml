# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: scores and breaking changes are outputs
    subject: GET /orders returns every order. Its field total changes from cents to dollars.
    replies:
      opening/designer:
        findings:
          - {title: The list has no pages, severity: medium, category: performance, effort: medium,
             quote: returns every order, detail: A large account times out., fix: Add a cursor and a limit.}
      opening/integrator:
        findings:
          - {title: Old clients read dollars as cents, severity: critical, category: data, effort: low,
             quote: changes from cents to dollars, detail: Totals shrink a hundredfold with no error., fix: Add a new field.}
      exam/designer: {responses: [{id: F2, stance: accept}]}
      exam/integrator: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: Do not publish the change of unit.
        fields:
          consistency: 3
          evolvability: 2
          client_experience: 1
          reasons:
            - "Consistency: total does not name its unit."
            - "Evolvability: adding pages later will break clients."
            - "Client experience: a correct client goes wrong silently."
          breaking_changes: [The unit of total changes; add total_dollars instead.]
          recommendation: Publish after both changes.
    assert:
      - "[outputs.consistency, outputs.evolvability, outputs.client_experience] == [3, 2, 1]"
      - len(outputs.breaking_changes) == 1

  - name: silence on breaking changes is not taken for none
    subject: GET /orders returns every order.
    replies:
      ruling/judge:
        - '{"summary": "Fine.", "fields": {"consistency": 5, "evolvability": 5, "client_experience": 5}}'
        - {error: timeout}
    assert:
      - result.outcome == "incomplete"

  - name: one round skips cross-examination
    subject: GET /orders returns every order.
    inputs: {rounds: 1}
    replies:
      opening/designer: {findings: [{title: The list has no pages, severity: medium}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: GET /orders returns every order.
    replies:
      opening/designer: {findings: [{title: The list has no pages, severity: medium}]}
      opening/integrator: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran
