# Every reply here is scripted. A pass over the plan that has none returns the plan unchanged.
cases:
  # Planning

  - name: a settled plan takes one pass and is implemented
    subject: &task Greet the user.
    replies:
      compose/composer: &plan Print hello in greet.sh.
      execute: &change
        text: Done.
        branch: prr/test
        from: main
        base: abc123
        diff: &diff |
          --- a/greet.sh
          +++ b/greet.sh
          @@ -1 +1 @@
          -true
          +echo helo
    assert:
      - result.outcome == "passed" && outputs.passes == 1 && steps.show.ran
      - outputs.verdict == "UNVERIFIED" && !roles.verifier.seated
      - any(result.report, .text contains "git switch main && git merge prr/test")

  - name: plan_only seats no executor, and bouncing ends when no note is open
    subject: *task
    inputs: {plan_only: true, verify: true, bounces: "5"}
    replies:
      compose/composer: *plan
      bounce/reviewer: &open "Print hello in greet.sh.\n\n[CONTESTED] Use printf instead."
      bounce/composer: &settled Print hello in greet.sh with printf.
    assert:
      - outputs.passes == 2 && outputs.plan == "Print hello in greet.sh with printf."
      - map(result.seats, .role) == ["composer", "reviewer"]
      - any(result.report, .text contains "prr show test --get plan")

  - name: no bounces need no reviewer
    subject: *task
    inputs: {plan_only: true, bounces: "0"}
    replies: {compose/composer: *plan}
    assert:
      - len(result.calls) == 1 && !roles.reviewer.seated && outputs.plan == steps.compose.text

  - name: a fixed count goes on with a warning
    subject: *task
    inputs: {bounces: "2"}
    replies: {compose/composer: *open, execute: *change}
    assert:
      - outputs.passes == 2 && !steps.arbitrate.ran && steps.execute.ran
      - join(result.warnings) contains "1 open note"

  - name: auto asks after six passes, and the default aborts
    subject: *task
    replies: {compose/composer: *open}
    assert:
      - result.outcome == "failed" && outputs.passes == 6 && !steps.execute.ran && outputs.open_notes == 1

  - name: the person goes on anyway
    subject: *task
    replies: {compose/composer: *open, arbitrate: {choice: continue}, execute: *change}
    assert:
      - result.outcome == "passed" && outputs.passes == 6 && steps.open_notes.ran

  - name: the person edits the plan, and no model touches it again
    subject: *task
    inputs: {plan_only: true}
    replies:
      compose/composer: *open
      arbitrate: [{choice: edit, text: "Mine. [CLARIFY] Hello or hi?"}, {choice: edit, text: " "}, {choice: edit, text: Mine.}]
    assert:
      - outputs.plan == "Mine." && outputs.passes == 6 && !steps.rebounce.ran

  - name: an emptied file loses nothing
    subject: *task
    replies: {compose/composer: *open, arbitrate: [{choice: edit, text: " "}, {choice: abort}]}
    assert:
      - result.outcome == "failed" && outputs.plan == steps.compose.text

  - name: the person takes a side, and one pass writes it in
    subject: *task
    inputs: {plan_only: true}
    replies: {compose/composer: *open, arbitrate: {choice: decide}, side: Use printf., rebounce/reviewer: *settled}
    assert:
      - outputs.passes == 7 && outputs.open_notes == 0 && result.outcome == "passed"

  - name: more is four passes each time, or fewer if that settles it
    subject: *task
    inputs: {plan_only: true}
    replies:
      compose/composer: *open
      arbitrate: [{choice: more}, {choice: more}]
      rebounce/reviewer: [*open, *open, *settled]
    assert:
      - outputs.passes == 11 && outputs.open_notes == 0

  - name: arbitration that never settles the plan ends as a failure
    subject: *task
    replies:
      compose/composer: *open
      arbitrate: [edit, edit, edit, edit, edit, edit, edit, edit, edit, edit]
    assert:
      - result.outcome == "failed" && !steps.execute.ran

  - name: a plan that nobody could review is not implemented
    subject: *task
    replies: {compose/composer: *plan, bounce/reviewer: {error: timeout}}
    assert:
      - result.outcome == "incomplete" && !steps.execute.ran

  # Implementing

  - name: with skip_plan the subject is the plan
    subject: *plan
    inputs: {skip_plan: true, worktree: true}
    replies:
      execute: {diff: *diff, branch: prr/test, base: abc123, worktree: true, dir: /my work}
    assert:
      - outputs.plan == subject.text && map(result.seats, .role) == ["executor"]
      - any(result.report, .text contains "git worktree remove '/my work'")

  - name: no change aborts by default, and is not verified
    subject: *plan
    inputs: &verified {skip_plan: true, verify: true}
    replies: {execute: &nothing {text: I would edit greet.sh.}}
    assert:
      - result.outcome == "failed" && !steps.verify.ran && outputs.verdict == "UNVERIFIED"

  - name: no change, then a retry
    subject: *plan
    inputs: {skip_plan: true}
    replies: {execute: [*nothing, *change], no_change: {choice: retry}}
    assert:
      - result.outcome == "passed" && outputs.files == ["greet.sh"]

  - name: the third attempt is the last
    subject: *plan
    inputs: {skip_plan: true}
    replies: {execute: [*nothing, *nothing, *nothing], no_change: [retry, retry]}
    assert:
      - result.outcome == "failed" && steps.attempts.passes == 3

  # Verifying

  - name: approved
    subject: *plan
    inputs: *verified
    replies:
      execute: *change
      ruling/verifier: &approve {summary: It does it., fields: {verdict: APPROVED, confidence: 90, scope_creep: [Removes true.]}}
    assert:
      - result.outcome == "passed" && outputs.confidence == 90 && outputs.scope_creep == ["Removes true."]
      - 'last(result.report).text == "VERDICT: APPROVED"'

  - name: REVISE aborts by default
    subject: *plan
    inputs: *verified
    replies:
      execute: *change
      verify/verifier: &fault {findings: [{title: It prints helo, severity: high, file: greet.sh, quote: echo helo}]}
      ruling/verifier: &revise {summary: Not yet., fields: {verdict: REVISE, confidence: 80}}
    assert:
      - result.outcome == "failed" && outputs.verdict == "REVISE" && outputs.fixes == 0

  - name: an accepted REVISE passes, and is still a REVISE
    subject: *plan
    inputs: *verified
    replies: {execute: *change, verify/verifier: *fault, ruling/verifier: *revise, revise: accept}
    assert:
      - result.outcome == "passed" && outputs.verdict == "REVISE" && outputs.accepted

  - name: a fix is verified again
    subject: *plan
    inputs: *verified
    replies: {execute: [*change, *change], verify/verifier: *fault, ruling/verifier: [*revise, *approve], revise: fix}
    assert:
      - outputs.verdict == "APPROVED" && outputs.fixes == 1 && len(findings) == 0

  - name: fixes go back unasked, and then the person is asked
    subject: *plan
    inputs: {skip_plan: true, fixes: 1}
    replies: {execute: [*change, *change], verify/verifier: [*fault, *fault], ruling/verifier: [*revise, *revise], revise: abort}
    assert:
      - result.outcome == "failed" && outputs.fixes == 1
      - find(result.steps, .id == "revise").runs == 1

  - name: a fix that changes nothing is not verified again
    subject: *plan
    inputs: {skip_plan: true, fixes: 1}
    replies: {execute: [*change, {diff: *diff, changed: false}], verify/verifier: *fault, ruling/verifier: *revise}
    assert:
      - result.outcome == "failed" && outputs.verdict == "REVISE" && len(findings) == 1
      - count(result.calls, .step == "verify") == 1

  - name: fixing has an end
    subject: *plan
    inputs: *verified
    replies:
      execute: [*change, *change, *change, *change, *change]
      verify/verifier: [*fault, *fault, *fault, *fault, *fault]
      ruling/verifier: [*revise, *revise, *revise, *revise, *revise]
      revise: [fix, fix, fix, fix]
    assert:
      - result.outcome == "failed" && result.reason contains "no fix left"

  - name: invented files, old faults and minor points cannot block
    subject: *plan
    inputs: *verified
    files: {greet.sh: "echo helo\n", old.sh: "rm -r $dir\n"}
    replies:
      execute: *change
      verify/verifier:
        findings:
          - &invented {title: It breaks the server, severity: critical, file: server.sh}
          - {title: An unquoted path, severity: high, file: old.sh, quote: rm -r $dir}
          - {title: It has no tests, severity: high, file: old.sh}
          - {title: No capital, severity: low, file: greet.sh, quote: echo helo}
      ruling/verifier: *revise
    assert:
      - outputs.verdict == "APPROVED" && len(findings) == 3 && len(dropped) == 1
      - any(result.report, .text contains "said REVISE")

  - name: nor can an invented file alone
    subject: *plan
    inputs: *verified
    replies: {execute: *change, verify/verifier: {findings: [*invented]}, ruling/verifier: *revise}
    assert:
      - outputs.verdict == "APPROVED"

  - name: the judge cannot approve over a blocking finding
    subject: *plan
    inputs: *verified
    replies: {execute: *change, verify/verifier: *fault, ruling/verifier: *approve}
    assert:
      - outputs.verdict == "REVISE" && result.outcome == "failed"

  - name: but it can dismiss one
    subject: *plan
    inputs: *verified
    replies:
      execute: *change
      verify/verifier: *fault
      ruling/verifier: {summary: Fine., responses: [{id: F1, stance: dismiss, reason: It is meant.}], fields: {verdict: APPROVED, confidence: 70}}
    assert:
      - outputs.verdict == "APPROVED"

  - name: a step left out blocks, and so does a misquoted fault in a changed file
    subject: *plan
    inputs: *verified
    replies:
      execute: *change
      verify/verifier:
        findings:
          - {title: The test is missing, severity: medium}
          - {title: It prints the wrong word, severity: medium, file: greet.sh, quote: printf goodbye}
      ruling/verifier: *revise
    assert:
      - len(steps.check.blocking) == 2

  - name: a REVISE with no finding goes to the person
    subject: *plan
    inputs: *verified
    replies: {execute: *change, ruling/verifier: *revise, escalate: abort}
    assert:
      - outputs.verdict == "ESCALATE" && result.outcome == "failed"

  - name: ESCALATE asks even with fixes to spare
    subject: *plan
    inputs: {skip_plan: true, fixes: 3}
    replies:
      execute: [*change, *change]
      ruling/verifier: [&escalate {summary: The plan is wrong., fields: {verdict: ESCALATE, confidence: 40}}, *approve]
      escalate: fix
      direction: Print hi.
    assert:
      - outputs.verdict == "APPROVED" && steps.direction.text == "Print hi."

  - name: a failed verifier approves nothing
    subject: *plan
    inputs: *verified
    replies: {execute: *change, verify/verifier: {error: timeout}}
    assert:
      - result.outcome == "incomplete" && len(result.report) == 0

  - name: nor does a failed verdict
    subject: *plan
    inputs: *verified
    replies: {execute: *change, ruling/verifier: {error: timeout}}
    assert:
      - result.outcome == "incomplete" && len(result.report) == 0

  - name: verify_only seats the verifier alone
    subject: *diff
    inputs: &only {verify_only: true, plan: *plan}
    replies: {ruling/verifier: *approve}
    assert:
      - outputs.verdict == "APPROVED" && map(result.seats, .role) == ["verifier"] && len(result.calls) == 2

  - name: under verify_only a REVISE fails, with nothing to ask
    subject: *diff
    inputs: *only
    replies: {verify/verifier: *fault, ruling/verifier: *revise}
    assert:
      - result.outcome == "failed" && !steps.revise.ran

  - name: a group blocks if any of its members would
    subject: *diff
    inputs: *only
    replies:
      verify/verifier:
        findings:
          - {title: No test, severity: high, file: "tests/*.sh"}
          - {title: Untested, severity: high, file: greet.sh, quote: not in the file}
      ruling/verifier:
        summary: One fault.
        fields: {verdict: REVISE, confidence: 80}
        responses: [{id: F2, stance: duplicate, same_as: F1}]
    assert:
      - len(findings) == 1 && findings[0].file != "greet.sh" && result.outcome == "failed"

  - name: under verify_only an ESCALATE still asks
    subject: *diff
    inputs: *only
    replies: {ruling/verifier: *escalate, escalate: accept}
    assert:
      - result.outcome == "passed" && outputs.accepted

  # Flags that do not fit

  - name: two modes at once
    subject: *task
    inputs: {plan_only: true, skip_plan: true}
    assert: &clash
      - result.outcome == "failed" && steps.clash.ran && len(result.calls) == 0

  - name: a plan without verify_only
    subject: *task
    inputs: {plan: *plan}
    assert: *clash

  - name: verify_only without a diff
    subject: *task
    inputs: *only
    assert:
      - result.outcome == "failed" && result.reason contains "needs a diff" && len(result.calls) == 0

  - name: verify_only without a plan
    subject: *diff
    inputs: {verify_only: true}
    assert: &planless
      - result.outcome == "failed" && result.reason contains "needs the text of the plan" && len(result.calls) == 0

  - name: verify_only with a path for a plan
    subject: *diff
    inputs: {verify_only: true, plan: docs/PLAN.md}
    assert: *planless
