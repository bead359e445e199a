# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: a move is tied to its line, and a matter of taste is dismissed
    review: [tax.py]
    files:
      tax.py: |
        def quote(net):
            return net * 1.20

        def invoice(net):
            return net * 1.19
    replies:
      opening/maintainer:
        findings:
          - {title: The tax rate is in two places and has drifted, severity: high, category: architecture, effort: low,
             file: tax.py, line: 4, quote: return net * 1.19, detail: A quote and its invoice differ.,
             fix: "Settle the rate, then extract gross(net)."}
      opening/architect: {findings: [{title: Tax should be a service, severity: medium}]}
      exam/maintainer: {responses: [{id: F2, stance: challenge, reason: It is two lines with one caller.}]}
      exam/architect: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: One rule has two copies. Nothing else needs to move.
        responses: [{id: F2, stance: dismiss, reason: The cure is larger than the code.}]
        fields: {recommendation: "Pin both results with tests, then extract the rate."}
    assert:
      - len(findings) == 1 && findings[0].line == 5
      - result.dropped[0].status == "dismissed"

  - name: one round skips cross-examination
    subject: Split the order class in three.
    inputs: {rounds: 1}
    replies:
      opening/maintainer: {findings: [{title: The parts share state, severity: medium}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: Split the order class in three.
    replies:
      opening/maintainer: {findings: [{title: The parts share state, severity: medium}]}
      opening/architect: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran
