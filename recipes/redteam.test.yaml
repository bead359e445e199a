# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: a chain of two findings is added in cross-examination
    subject: Limit logins with a counter in one Redis node. If Redis is down, allow the login.
    replies:
      opening/attacker:
        findings: [{title: Made-up user names fill Redis with counters, severity: medium, category: security}]
      opening/skeptic:
        findings: [{title: The limit is off whenever Redis is down, severity: medium, category: operations}]
      exam/attacker:
        responses: [{id: F2, stance: accept}]
        findings: [{title: "Fill Redis, then guess passwords freely", severity: critical, category: security}]
      exam/skeptic: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: An attacker can switch the limit off.
        responses: [{id: F3, stance: uphold}]
        fields: {recommendation: Fall back to a limit in each process.}
    assert:
      - map(findings, .id) == ["F3", "F1", "F2"]
      - findings[0].upheld && findings[0].raised_by == ["attacker"]
      - result.outcome == "passed"

  - name: a conceded finding does not count
    subject: Keep sessions in one Redis node.
    inputs: {rounds: 3}
    replies:
      opening/attacker: {findings: [{title: No failover, severity: high}]}
      exam/skeptic: {responses: [{id: F1, stance: challenge, reason: It is only a cache.}]}
      exam/attacker: {responses: [{id: F1, stance: concede}]}
    assert:
      - len(findings) == 0 && result.dropped[0].status == "withdrawn"

  - name: one round skips cross-examination
    subject: Keep sessions in one Redis node.
    inputs: {rounds: 1}
    replies:
      opening/attacker: {findings: [{title: No failover, severity: high}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: Keep sessions in one Redis node.
    replies:
      opening/attacker: {findings: [{title: No failover, severity: high}]}
      opening/skeptic: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran

  - name: with no judge there is no ruling
    subject: Keep sessions in one Redis node.
    replies:
      ruling/judge: {error: timeout}
    assert:
      - result.outcome == "incomplete"
