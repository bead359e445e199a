version: 1
name: pausing
roles:
  ann: {group: panel}
  bob: {group: panel}
steps:
  - {id: opening, dispatch: {to: panel, reply: findings}}
  - {id: ruling, judge: {of: opening, by: ann}}
  - {id: go, ask: {question: Go on, choices: [go, wait]}}
  - {id: last, dispatch: {to: bob, prompt: Sum it up.}}
