# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: the judge says what to keep and what to cut
    subject: Store settings in one text file. Add a plugin system for other formats.
    replies:
      opening/defender: I am the advocate. One text file can be diffed and reviewed.
      opening/critic: I am the critic. Nobody has asked for other formats.
      exam/defender: I am the advocate. I concede the plugins.
      exam/critic: I am the critic. I concede that one file is right.
      ruling/judge:
        summary: The first sentence is the design, and the second undoes it.
        findings:
          - {title: "Cut: the plugin system", severity: medium, category: architecture, effort: low,
             quote: Add a plugin system for other formats., detail: Each format would need its own validation.,
             fix: Delete it., sources: [Reviewer B]}
          - {title: "Keep: one text file", severity: low, category: strengths, effort: low,
             detail: Every change can be reviewed., fix: State it as a goal., sources: [Reviewer A]}
        fields:
          best_defence: One file can be diffed.
          worst_critique: The plugins have no user.
          net_view: Good, once it is shorter.
          recommendation: Revise it by cutting the plugins.
    assert:
      - map(findings, .raised_by[0]) == ["critic", "defender"]
      - findings[0].grounding == "found"
      - steps.ruling.fields.net_view == "Good, once it is shorter."

  - name: one round skips cross-examination
    subject: Store settings in one text file.
    inputs: {rounds: 1}
    replies:
      opening/defender: It can be diffed.
    assert:
      - map(result.calls, .step) == ["opening", "opening", "ruling"]

  - name: a lost reviewer degrades the run
    subject: Store settings in one text file.
    replies:
      opening/defender: It can be diffed.
      opening/critic: {error: timeout}
    assert:
      - result.degraded && result.outcome == "passed"
      - steps.ruling.ran
