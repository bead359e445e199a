# yaml-language-server: $schema=../schemas/recipe.schema.json
#
# What a pull request must pass. CI reads this file from the base branch.
# After an edit: prr lint && prr test
version: 1
name: merge
description: Look for bugs in a pull request, and block it for a serious one.

# Add packs to this list: a name, a path, or {git: URL, commit: FULL_ID, path: FILE}.
# To see the result: prr explain merge
extends: [hunt]

# A rule that holds makes prr exit 1.
gate:
  - fail-if: any(findings, .rank >= high)
    message: Fix the serious findings, or ignore them with a reason.
