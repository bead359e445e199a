# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: the judge names the stronger side
    subject: We should split billing out of the monolith this quarter.
    replies:
      opening/proponent: I argue for. Billing fixes wait for the weekly release.
      opening/opponent: I argue against. An order and its invoice share one transaction.
      exam/proponent: I argue for. I concede that the transaction would be lost.
      exam/opponent: I argue against. The monolith could release daily.
      ruling/judge:
        summary: Do not split it yet. The pain is the release schedule, which is cheaper to mend.
        findings:
          - {title: An order and its invoice would no longer commit together, severity: high, category: arguments against,
             detail: The proponent conceded it., fix: Put invoicing behind an outbox first., sources: [Reviewer B]}
          - {title: Billing fixes wait up to a week, severity: medium, category: arguments for,
             detail: "True, but it needs no split.", fix: Release daily., sources: [Reviewer A]}
        fields:
          stronger_side: against
          deciding_factor: The shared transaction.
          compromise: Make billing a module with its own tables.
          recommendation: Release daily, and decide again in a quarter.
    assert:
      - outputs.stronger_side == "against"
      - map(findings, .raised_by[0]) == ["opponent", "proponent"]

  - name: three rounds add a final rebuttal
    subject: We should split billing out.
    inputs: {rounds: 3}
    replies:
      exam/proponent: [Rebuttal for., Final for.]
      exam/opponent: [Rebuttal against., Final against.]
    assert:
      - map(steps.exam.replies, .text) == ["Final for.", "Final against."]

  - name: one round skips the rebuttals
    subject: We should split billing out.
    inputs: {rounds: 1}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a side does not win because the other was lost
    subject: We should split billing out.
    replies:
      opening/opponent: {error: timeout}
      ruling/judge: {summary: Split it., fields: {stronger_side: for}}
    assert:
      - result.degraded && outputs.stronger_side == "unconfirmed"
