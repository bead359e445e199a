# The replies are scripted: these cases test the policy, not the models.
x-session: &session |
  --- a/auth/session.go
  +++ b/auth/session.go
  @@ -7 +7 @@
  -tenant := session.Tenant
  +tenant := r.FormValue("tenant")
x-hole: &hole
  findings:
    - {title: The caller picks the tenant, severity: critical, file: auth/session.go, quote: r.FormValue("tenant")}

cases:
  - name: a serious finding in auth blocks the merge
    subject: *session
    replies:
      vet: {exit_code: 1, stderr: "auth/session.go:6:2: session declared and not used"}
      opening/security: *hole
      recheck/judge: {summary: It holds., responses: [{id: F1, stance: uphold}]}
    assert:
      - roles.security.seated && !roles.database.seated
      - steps.evidence.text contains "not used"
      - findings[0].line == 7
      - result.outcome == "failed"

  - name: a binary that nobody read stops the gate
    subject: |
      diff --git a/tool.so b/tool.so
      index 1111111..2222222 100644
      Binary files a/tool.so and b/tool.so differ
    assert:
      - result.outcome == "incomplete"

  - name: the second look can clear it
    subject: *session
    replies:
      opening/security: *hole
      recheck/judge: {summary: It is checked., responses: [{id: F1, stance: dismiss, reason: The router has checked it.}]}
    assert:
      - dropped[0].status == "dismissed"
      - result.outcome == "passed"

  - name: losing the security reviewer is no pass
    subject: *session
    replies:
      opening/security: {error: timeout}
    assert:
      - result.outcome == "incomplete"

  - name: a migration gets the database reviewer, and a disputed nit is dropped
    subject: |
      --- /dev/null
      +++ b/migrations/012.sql
      @@ -0,0 +1 @@
      +ALTER TABLE orders ADD note text;
    replies:
      opening/database: {findings: [{title: The note has no length limit, severity: low}]}
      exam/inspector: {responses: [{id: F1, stance: challenge, reason: The handler limits it.}]}
    assert:
      - roles.database.seated && !roles.security.seated && !steps.vet.ran
      - len(findings) == 0 && dropped[0].status == "ignored"
