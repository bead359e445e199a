version: 1
name: hunt
extends: hunt
description: Find the bugs in a change to prr, and block the merge on a serious one.

severity:
  high: >-
    A gate that passes when it should not, a secret sent to a model or posted, trust bypassed,
    stored or uncommitted work lost, or a crash on ordinary input.
  medium: Any other wrong result that a user can meet without trying to, including a gate that fails when it should pass.
  low: A limit that the manual states, or a fault that needs input nobody would write and that does none of the harms called high.

steps:
  # At most about 1,400 lines of Go, which keeps most packages in one part.
  - id: opening
    dispatch: {part-chars: &part 64000}
  - id: looks
    repeat:
      steps:
        - id: further
          dispatch: {part-chars: *part}

gate:
  - fail-if: any(findings, .rank >= high)
    message: Mend the high findings, each with a test that failed before.
