name: prr
description: Reviews a pull request with several language models, posts the review, and fails if the gate does.

inputs:
  recipe:
    description: The recipe to run, which is read from the base branch's .prr/recipes/.
    default: merge
  fail-on:
    description: The mildest finding that fails the job. Set it to "" to leave that to the recipe's gate.
    default: high
  args:
    description: More flags for prr run, separated by white space. Quotes have no meaning here.
    default: ""
  token:
    description: The token that reads and comments on the pull request. prr believes only what this account wrote.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # The key is a digest of the source, since a tag or a branch can move.
    - name: Identify the source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)
        echo "key=prr-$RUNNER_OS-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the build
      id: restore
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/prr-bin
        key: ${{ steps.source.outputs.key }}

    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false

    - name: Build
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/prr-bin/prr" ./cmd/prr

    # Saved now, so that a failed gate keeps it, and no step of the review can change it first.
    - name: Save the build
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/prr-bin
        key: ${{ steps.source.outputs.key }}

    - name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PRR_RECIPE: ${{ inputs.recipe }}
        PRR_FAIL_ON: ${{ inputs.fail-on }}
        PRR_ARGS: ${{ inputs.args }}
      run: |
        set -f
        export XDG_CACHE_HOME="$RUNNER_TEMP/prr-cache" XDG_STATE_HOME="$RUNNER_TEMP/prr-state"
        exec "$RUNNER_TEMP/prr-bin/prr" run "$PRR_RECIPE" --pr --post --format github ${PRR_FAIL_ON:+--fail-on=$PRR_FAIL_ON} $PRR_ARGS
