# Every reply here is scripted.
cases:
  - name: agreement validates a position
    subject: &position Keep the job queue in Postgres.
    replies:
      exam/peer: &agree {text: So would I., fields: {outcome: agreement, shared: [One store is less to run.]}}
      closing/author: Keep it in Postgres.
    assert:
      - outputs.status == "validated" && outputs.confidence == "high"
      - outputs.recommendation == "Keep it in Postgres."
      - map(result.calls, .step) == ["exam", "closing"]

  - name: a complement validates it too, and says who added what
    subject: *position
    replies:
      exam/peer: {text: Yes., fields: {outcome: complement, only_peer: [Vacuum the table often.], stakes: security}}
    assert:
      - outputs.status == "validated" && len(result.calls) == 2
      - any(result.report, .title == "What only the peer said" && .text contains "Vacuum")

  - name: a question gets a position first
    subject: For the job queue, Postgres or Redis?
    replies: {exam/peer: *agree}
    assert:
      - map(result.calls, .step) == ["position", "exam", "closing"]

  - name: so does one with no question mark
    subject: should the job queue be in Postgres
    replies: {exam/peer: *agree}
    assert: [steps.position.ran]

  - name: so does a diff
    subject: "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+b\n"
    replies: {exam/peer: *agree}
    assert: [steps.position.ran]

  - name: so does anything, when asked
    subject: Postgres or Redis.
    inputs: {question: true}
    replies: {exam/peer: *agree}
    assert: [steps.position.ran]

  - name: the author's concession needs no reply
    subject: *position
    replies:
      exam/peer: &disagree
        text: It will not keep up.
        fields: {outcome: disagreement, dispute: "Which store?", author_position: Postgres is enough., peer_position: Redis is needed.}
      answer/author: {text: You are right., fields: {stance: concede}}
    assert:
      - outputs.status == "resolved by discussion" && outputs.confidence == "medium-high"
      - map(result.calls, .step) == ["exam", "answer", "closing"]

  - name: the peer concedes in the second round, and the history is whole
    subject: *position
    replies:
      exam/peer: *disagree
      answer/author: [{text: One., fields: {stance: hold}}, {text: Three., fields: {stance: hold}}]
      rejoinder/peer: [{text: Two., fields: {stance: hold}}, {text: Four., fields: {stance: concede}}]
    assert:
      - outputs.status == "resolved by discussion" && !steps.dispute.ran
      - steps.minutes.history matches "(?s)^..Author, round 1.*One.*Two.*Three.*Four"

  - name: after two rounds the arbiter rules
    subject: *position
    replies:
      exam/peer: *disagree
      rejoinder/peer: [{text: No., fields: {stance: hold}}, {text: No., fields: {stance: hold, position: Only Redis keeps up.}}]
      arbitration/arbiter: &ruling {text: The manual decides it., fields: {ruling: B, sources: [The manual], action: Use Redis.}}
    assert:
      - steps.discussion.passes == 2 && steps.dispute.peer == "Only Redis keeps up."
      - outputs.status == "escalated" && outputs.confidence == "high" && outputs.ruling == "peer"

  - name: high stakes go to the arbiter at once
    subject: *position
    replies:
      exam/peer: &grave {text: Anyone can read it., fields: {outcome: disagreement, stakes: security}}
      arbitration/arbiter: {text: It is safe., fields: {ruling: A, sources: [The manual], action: Keep it.}}
    assert:
      - map(result.calls, .step) == ["exam", "arbitration", "closing"] && outputs.ruling == "author"
      - steps.dispute.author == subject.text && steps.dispute.peer == "Anyone can read it."

  - name: high stakes that come up in the discussion end it
    subject: *position
    replies:
      exam/peer: *disagree
      rejoinder/peer: {text: Old clients break., fields: {stance: hold, stakes: breaking_change}}
      arbitration/arbiter: *ruling
    assert:
      - steps.discussion.passes == 1 && outputs.status == "escalated"

  - name: inconclusive research is worth less
    subject: *position
    replies:
      exam/peer: *grave
      arbitration/arbiter: {text: Sources differ., fields: {ruling: inconclusive, sources: [The manual], action: Measure it.}}
    assert:
      - outputs.status == "escalated" && outputs.confidence == "medium"

  - name: a ruling with no source is inconclusive
    subject: *position
    replies:
      exam/peer: *grave
      arbitration/arbiter: {text: Trust me., fields: {ruling: A, action: Keep it.}}
    assert:
      - outputs.ruling == "inconclusive" && outputs.confidence == "medium"

  - name: with no arbiter nothing breaks the tie
    subject: *position
    replies: {exam/peer: *disagree}
    assert:
      - outputs.status == "unresolved" && outputs.confidence == "none" && !steps.closing.ran
      - any(result.report, .text contains "Postgres is enough." && .text contains "Redis is needed.")

  - name: unless the person does
    subject: *position
    replies: {exam/peer: *grave, tiebreak: {choice: peer}}
    assert:
      - outputs.status == "decided by you" && steps.closing.ran

  - name: a failed peer validates nothing
    subject: *position
    replies: {exam/peer: {error: timeout}}
    assert:
      - result.outcome == "incomplete" && len(result.report) == 0

  - name: a failed arbiter settles nothing
    subject: *position
    replies: {exam/peer: *grave, arbitration/arbiter: {error: timeout}}
    assert:
      - result.outcome == "incomplete" && !steps.closing.ran
