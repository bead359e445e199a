version: 1
name: house-rules

roles:
  reviewer: {persona: You look for bugs that this change brings in.}
  judge: {persona: You decide which findings are real.}

steps:
  - id: prints
    forbid: {pattern: 'fmt\.Print', title: A debugging print is left in, severity: low}
  - id: opening
    dispatch: {to: reviewer, reply: findings}
  - id: ruling
    judge: {of: [prints, opening], by: judge}

gate:
  - fail-if: any(findings, .rank >= high) || steps.prints.matches > 3
    message: Not fit to merge.
