# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: what only a measurement can settle stays contested
    subject: The feed loads 200 posts, then queries each author. The pool has 20 connections.
    replies:
      opening/profiler:
        findings:
          - {title: One query for each post, severity: high, category: performance, effort: low,
             quote: then queries each author, detail: "201 round trips, or 200 ms at an assumed 1 ms each.",
             fix: Fetch the authors in one query.}
      opening/planner:
        findings:
          - {title: The pool runs out at 100 feeds a second, severity: medium, category: performance, effort: low,
             quote: 20 connections, detail: Each feed holds a connection for 200 ms., fix: Refuse requests that wait long.}
      exam/profiler: {responses: [{id: F2, stance: challenge, reason: With two queries it serves far more.}]}
      exam/planner: {responses: [{id: F1, stance: accept}]}
      ruling/judge:
        summary: The author queries are nearly all of the cost.
        responses: [{id: F1, stance: uphold}, {id: F2, stance: undecided, reason: Measure it after the fix.}]
        fields:
          bottleneck: Round trips to the database.
          quick_wins: ["Fetch the authors together, for 2 queries in place of 201."]
          load_tests: [Apply ten times today's load and watch the wait for a connection.]
          recommendation: Batch the queries, then measure.
    assert:
      - map(findings, .status) == ["consensus", "contested"]
      - steps.ruling.fields.bottleneck != "" && len(steps.ruling.fields.load_tests) == 1

  - name: one round skips cross-examination
    subject: The feed queries each author.
    inputs: {rounds: 1}
    replies:
      opening/profiler: {findings: [{title: One query for each post, severity: high}]}
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: The feed queries each author.
    replies:
      opening/profiler: {findings: [{title: One query for each post, severity: high}]}
      opening/planner: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran
