# The replies are scripted and model-written, and so is what the tests print. They test the recipe, not any model.
cases:
  - name: a finding is reproduced at the second try, and a minor one is not tried
    inputs: &inputs {test: python -m pytest}
    subject: &change |
      diff --git a/pay.py b/pay.py
      --- a/pay.py
      +++ b/pay.py
      @@ -1,3 +1,3 @@
       def pay(account, amount):
      -    if amount <= account.balance:
      +    if amount >= account.balance:
               account.balance -= amount
    replies:
      opening/first: &found
        findings:
          - {title: The balance check is reversed, severity: high, file: pay.py, line: 2}
          - {title: A payment has no receipt, severity: low, file: pay.py, line: 1}
      proof/prover:
        - &attempt
          tests: [{path: test_overdraft.py, content: "def test_overdraft(): ..."}]
          fix: [{path: pay.py, old: "amount >= account", new: "amount <= account"}]
        - *attempt
      proof:
        - {outcome: flaky, reason: the test failed only by chance}
        - {outcome: proved, output: FAILED test_overdraft}
    assert:
      - map(result.calls, .step) == ["opening", "further", "ruling", "proof", "proof"]
      - map(findings, .proof) == ["reproduced", "none"] && steps.proof.reproduced == 1
      - findings[0].reproduction.output == "FAILED test_overdraft"
      - findings[0].reproduction.command == ["python", "-m", "pytest"]

  - name: a finding that three tries do not show stands as it was
    inputs: *inputs
    subject: *change
    replies:
      opening/first: *found
      proof/prover: [*attempt, *attempt, *attempt]
      proof: [no-failure, not-run, unfixed]
    assert:
      - result.usage.calls == 6 && steps.proof.unreproduced == 1
      - findings[0].proof == "unreproduced" && findings[0].severity == "high" && len(findings) == 2

  - name: a prover that declines is not asked again
    inputs: *inputs
    subject: *change
    replies:
      opening/first: *found
      proof/prover: {tests: [], fix: [], reason: It needs a bank.}
    assert:
      - result.usage.calls == 4 && findings[0].proof == "unreproduced"
      - findings[0].reproduction.reason contains "It needs a bank."

  - name: a command that fails already proves nothing, and costs no call
    inputs: *inputs
    subject: *change
    replies:
      opening/first: *found
      proof: {outcome: baseline-fails, output: No module named pytest}
    assert:
      - result.usage.calls == 3 && steps.proof.baseline_fails && all(findings, .proof == "none")
      - any(result.warnings, {# contains "No module named pytest"})

  - name: a gate does not pass over a prover that was lost
    inputs: *inputs
    subject: *change
    fail-on: critical
    replies:
      opening/first: *found
      proof/prover: {error: timeout}
    assert:
      - result.outcome == "incomplete" && result.findings[0].proof == "none"

  - name: with no findings no test is run
    inputs: *inputs
    subject: *change
    assert:
      - result.usage.calls == 2 && !steps.proof.ran
