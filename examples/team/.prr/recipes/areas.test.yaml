# The replies are scripted: these cases test the policy, not the models.
x-rules: &rules
  .prr/context/payments.md: "---\ntriggers: {paths: [payments/]}\n---\nAn amount is never a float."
  .prr/rules/frontend.md: No innerHTML.
  .prr/rules/migrations.md: Create indexes concurrently.
  .prr/rules/docs.md: Every command works.
x-everywhere: &everywhere |
  --- a/payments/charge.go
  +++ b/payments/charge.go
  @@ -9 +9 @@
  -total := cents
  +total := float64(cents)
  --- a/web/cart.js
  +++ b/web/cart.js
  @@ -4 +4 @@
  -label.textContent = name
  +label.innerText = name
  --- /dev/null
  +++ b/migrations/012.sql
  @@ -0,0 +1 @@
  +CREATE INDEX by_note ON orders (note);
  --- a/README.md
  +++ b/README.md
  @@ -1 +1 @@
  -# orders
  +# Orders

cases:
  - name: each reader gets its own files, rules and known findings
    subject: *everywhere
    files: *rules
    replies:
      opening/database: {findings: [{title: The index locks orders, severity: high, file: migrations/012.sql, quote: CREATE INDEX}]}
      ruling/judge: {summary: It holds., responses: [{id: F1, stance: uphold}]}
    assert:
      - prompts.database contains "Create indexes concurrently." && prompts.database contains "The index locks orders"
      - prompts.database not contains "charge.go" && prompts.database not contains "never a float"
      - prompts.payments contains "never a float" && prompts.payments not contains "The index locks orders"
      - prompts.frontend contains "No innerHTML." && prompts.frontend not contains "Every command works."
      - prompts.docs contains "Every command works." && prompts.docs not contains "CREATE INDEX"
      - len(result.coverage.reviewed) == 4 && result.outcome == "failed"

  - name: a migration seats only its own reader
    subject: |
      --- /dev/null
      +++ b/migrations/012.sql
      @@ -0,0 +1 @@
      +ALTER TABLE orders ADD note text;
    files: *rules
    assert:
      - all(result.calls, .role == "database") && len(result.calls) == 2
      - result.outcome == "passed"

  - name: a file that moves is read in both areas
    subject: |
      diff --git a/payments/fees.md b/docs/fees.md
      similarity index 100%
      rename from payments/fees.md
      rename to docs/fees.md
    files: *rules
    assert:
      - prompts.payments contains "docs/fees.md" && prompts.docs contains "docs/fees.md"

  - name: a file in no area stops the gate
    subject: |
      --- a/auth/session.go
      +++ b/auth/session.go
      @@ -7 +7 @@
      -tenant := session.Tenant
      +tenant := r.FormValue("tenant")
    assert:
      - result.coverage.skipped[0].gap && result.outcome == "incomplete"

  - name: losing one reader is no pass, whatever the others say
    subject: *everywhere
    files: *rules
    replies:
      opening/payments: {error: timeout}
      further/payments: {error: timeout}
    assert:
      - map(result.coverage.skipped, .path) == ["payments/charge.go"]
      - result.outcome == "incomplete"
