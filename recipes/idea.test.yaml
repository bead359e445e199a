# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: the judge turns prose into ideas with their sources
    subject: Our CI takes 40 minutes. How do we get it under 10?
    replies:
      opening/pragmatist: Split the tests over six runners. Or run only the tests of changed packages.
      opening/explorer: Skip tests whose inputs have not changed. Or merge first and revert on failure.
      exam/pragmatist: Skipping unchanged tests is the most promising. Merging first breaks main for everyone.
      exam/explorer: Splitting and skipping work together.
      ruling/judge:
        summary: Most of the time goes on tests that the change cannot affect.
        findings:
          - {title: Run only the tests that a change can affect, severity: high, category: most promising, effort: medium,
             detail: A missed dependency would skip a failing test.,
             fix: "To try it, replay last week's changes and count the skips.", sources: [Reviewer A, Reviewer B]}
          - {title: Split the tests over six runners, severity: medium, category: worth a try, effort: low,
             detail: Each runner repeats the setup., fix: "To try it, time the setup.", sources: [Reviewer A]}
        fields:
          shortlist: ["Skip unaffected tests, if most changes are small.", "Split the tests, if it must work this week."]
          recommendation: Split first, and add skipping if it still takes over ten minutes.
    assert:
      - findings[0].status == "consensus" && findings[1].raised_by == ["pragmatist"]
      - len(steps.ruling.fields.shortlist) == 2
      - result.usage.calls == 5

  - name: one round skips cross-examination
    subject: How do we speed up CI?
    inputs: {rounds: 1}
    replies:
      opening/pragmatist: Split the tests.
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: How do we speed up CI?
    replies:
      opening/pragmatist: Split the tests.
      opening/explorer: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran
