# Gates pull requests with the recipe .prr/recipes/merge.yaml. Copy it to .github/workflows/.
#
# Repository variables: PRR_SOURCE, the git URL of your copy of prr; PRR_COMMIT, the full id of the commit to build.
# Secrets: a key for each provider that the recipe uses.
name: Review

on: pull_request

permissions:
  contents: read

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # prr post
      security-events: write # code scanning
      actions: read # code scanning, in a private repository
    steps:
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false

      - name: Build prr
        env:
          PRR_SOURCE: ${{ vars.PRR_SOURCE }}
          PRR_COMMIT: ${{ vars.PRR_COMMIT }}
        run: |
          git init -q "$RUNNER_TEMP/prr"
          cd "$RUNNER_TEMP/prr"
          git fetch -q --depth 1 "${PRR_SOURCE:?set this repository variable}" "${PRR_COMMIT:?set this repository variable}"
          git checkout -q FETCH_HEAD
          go build -o "$RUNNER_TEMP/bin/prr" ./cmd/prr
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
          echo "XDG_CACHE_HOME=$RUNNER_TEMP/cache" >> "$GITHUB_ENV"
          # On a runner that is used again, "last" must not be another job's run.
          echo "XDG_STATE_HOME=$RUNNER_TEMP/state" >> "$GITHUB_ENV"

      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }} # not the merge commit, whose line numbers can differ
          fetch-depth: 0 # the diff needs the merge base
          persist-credentials: false

      - name: Restore replies
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/cache/prr
          key: prr-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: prr-${{ github.event.pull_request.number }}-

      # This step is the gate. It writes outside the checkout, where the branch cannot have planted a file.
      - name: Review
        id: review
        env:
          BASE: refs/remotes/origin/${{ github.base_ref }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          prr run merge --base "$BASE" --policy-ref "$BASE" --fail-on high --format github \
            --output "$RUNNER_TEMP/prr.sarif" --output "$RUNNER_TEMP/report.html"

      # The rest report a failed review too, and cannot change the job's result.
      - name: Comment
        if: ${{ !cancelled() && steps.review.outcome != 'skipped' }}
        continue-on-error: true
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: prr post last

      - name: Upload to code scanning
        if: ${{ !cancelled() && steps.review.outcome != 'skipped' }}
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/prr.sarif

      - name: Keep the report
        if: ${{ !cancelled() && steps.review.outcome != 'skipped' }}
        continue-on-error: true
        uses: actions/upload-artifact@v4
        with:
          name: review-${{ github.run_attempt }}
          path: ${{ runner.temp }}/report.html

      - name: Save replies
        if: ${{ always() && steps.review.outcome != 'skipped' }}
        continue-on-error: true
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/cache/prr
          key: prr-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
