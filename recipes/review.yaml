version: 1
name: review
description: Review a plan or a change.
roles:
  reviewer: {persona: You review plans and changes. Name concrete failures and quote what you refer to.}
steps:
  - id: opening
    dispatch: {to: reviewer, reply: findings}
