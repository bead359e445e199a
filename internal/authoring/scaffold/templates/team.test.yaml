# yaml-language-server: $schema=../schemas/test.schema.json
#
# prr test runs these with no model. The replies are scripted, by STEP/ROLE; a call that has none
# gets the emptiest valid one.
cases:
  - name: a high-severity finding fails the gate
    subject: Keep sessions in one Redis node.
    replies:
      opening/operator: {findings: [{title: No failover, severity: high}]}
    assert:
      - len(findings) == 1
      - result.outcome == "failed"

  - name: a finding that its author concedes does not
    subject: Keep sessions in one Redis node.
    replies:
      opening/operator: {findings: [{title: No failover, severity: high}]}
      exam/tester: {responses: [{id: F1, stance: challenge, reason: It is only a cache.}]}
      exam/operator: {responses: [{id: F1, stance: concede}]}
    assert:
      - len(findings) == 0
      - result.outcome == "passed"
