# The replies are scripted: these cases test the policy, not the models.
x-retries: &retries |
  --- a/orders/retry.go
  +++ b/orders/retry.go
  @@ -3 +3 @@
  -const maxTries = 3
  +const maxTries = 0

cases:
  - name: prose costs no call
    subject: |
      --- a/README.md
      +++ b/README.md
      @@ -1 +1 @@
      -# orders
      +# Orders
    assert:
      - len(result.calls) == 0

  - name: a trivial change costs one call
    subject: |
      --- a/orders/retry.go
      +++ b/orders/retry.go
      @@ -2 +2 @@
      -// maxTries bounds retrys.
      +// maxTries bounds retries.
    replies:
      screen/screener: {text: A comment., fields: {trivial: true}}
    assert:
      - len(result.calls) == 1

  - name: any other change gets the panel
    subject: *retries
    replies:
      screen/screener: {text: A limit changes., fields: {trivial: false}}
      opening/inspector: {findings: [{title: Nothing is ever tried, severity: high}]}
    assert:
      - steps.ruling.ran && len(findings) == 1

  - name: a risky folder is never screened
    subject: |
      --- a/auth/session.go
      +++ b/auth/session.go
      @@ -2 +2 @@
      -// Sesion is a login.
      +// Session is a login.
    assert:
      - "!steps.screen.ran && steps.opening.ran"

  - name: only a diff can be skipped
    subject: Drop the orders table.
    assert:
      - "!steps.screen.ran && steps.opening.ran"
