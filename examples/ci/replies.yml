# Runs review.yml again when someone replies to a finding or waives one. Copy it to .github/workflows/.
#
# It checks nothing out and has no secrets. The review runs with the rights that it had the first time.
# Keep it a workflow of its own: in review.yml, a skipped review would count as a passed one.
name: Replies
on:
  pull_request_review_comment: {types: [created]}
  issue_comment: {types: [created]}
permissions: {actions: write, pull-requests: read}
jobs:
  again:
    # The association only keeps strangers from spending your tokens. prr itself checks who may waive.
    if: >-
      github.event.comment.user.type != 'Bot' &&
      contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association) &&
      (github.event.comment.in_reply_to_id || github.event.issue.pull_request && contains(github.event.comment.body, '/prr'))
    runs-on: ubuntu-latest
    timeout-minutes: 40
    concurrency: replies-${{ github.event.pull_request.number || github.event.issue.number }}
    steps:
      - name: Run the review again
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number || github.event.issue.number }}
        run: |
          head=$(gh api "repos/$GH_REPO/pulls/$NUMBER" --jq .head.sha)
          run=$(gh run list --workflow review.yml --event pull_request --commit "$head" --limit 1 --json databaseId --jq '.[].databaseId')
          while [ "$(gh run view "${run:?the head has no review yet}" --json status --jq .status)" != completed ]; do sleep 15; done
          # After a push, running the old review again would cancel the new one, which reads the reply anyway.
          [ "$(gh api "repos/$GH_REPO/pulls/$NUMBER" --jq .head.sha)" = "$head" ] || exit 0
          gh run rerun "$run"
