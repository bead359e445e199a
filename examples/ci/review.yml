# Gates pull requests with .prr/recipes/merge.yaml. It goes in .github/workflows/. Put your copy of prr in place of OWNER/prr@COMMIT.
name: Review
on:
  pull_request: # edited covers a change of base; a recipe may look at the title, the labels and the draft state
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review]
  merge_group:
permissions: {contents: read, pull-requests: write}
concurrency: {group: "review-${{ github.ref }}", cancel-in-progress: true}
jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: OWNER/prr@COMMIT
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
