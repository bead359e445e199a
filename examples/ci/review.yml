# Gates pull requests with .prr/recipes/merge.yaml. Copy it to .github/workflows/, and name your copy of prr.
name: Review
on:
  pull_request: {types: [opened, reopened, synchronize, edited]} # edited covers a change of base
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
