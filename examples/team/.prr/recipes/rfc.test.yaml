# The replies are scripted: these cases test the policy, not the models.
x-five: &five {text: Ready., fields: {score: 5}}
x-three: &three {text: Not yet., fields: {score: 3}}

cases:
  - name: an agreed vote needs no discussion
    replies: {vote/operator: *five, vote/maintainer: *five, vote/customer: *five}
    assert:
      - outputs.score == 5 && !steps.discussion.ran
      - result.outcome == "passed"

  - name: a lukewarm vote fails
    replies: {vote/operator: *three, vote/maintainer: *three, vote/customer: *three}
    assert:
      - result.outcome == "failed"

  - name: one veto outweighs a good mean
    subject: Move orders to a new database in one night.
    replies:
      vote/operator: {text: There is no way back., fields: {score: 1}}
      vote/maintainer: *five
      vote/customer: *five
      minutes/chair: {summary: Add a rollback., findings: [{title: No rollback, severity: high}]}
    assert:
      - outputs.score > inputs.bar && steps.discussion.ran
      - result.report[0].text contains "3.7"
      - result.outcome == "failed"

  - name: a missing vote is no vote
    replies: {vote/operator: {error: quota}}
    assert:
      - result.outcome == "incomplete"
