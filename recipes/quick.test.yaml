# The replies are scripted and model-written. They test the recipe, not any model.
cases:
  - name: two providers answer once each
    subject: What does git rerere do?
    replies:
      opening/first: It records how you resolved a conflict, and does the same next time.
      opening/second: It reuses recorded conflict resolutions.
    assert:
      - map(steps.opening.replies, .role) == ["first", "second"]
      - result.usage.calls == 2 && result.summary == ""

  - name: one provider is asked once
    subject: What does git rerere do?
    replies:
      opening/first: It reuses conflict resolutions.
    assert:
      - result.usage.calls == 1 && !result.degraded

  - name: a lost provider degrades the run
    subject: What does git rerere do?
    replies:
      opening/first: {error: timeout}
      opening/second: It reuses conflict resolutions.
    assert:
      - result.degraded && len(steps.opening.replies) == 1

  - name: with no answer the run is incomplete
    subject: What does git rerere do?
    replies:
      opening/first: {error: timeout}
    assert:
      - result.outcome == "incomplete"
