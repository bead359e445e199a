version: "2"
run:
  build-tags: [conformance]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        # One rule for each group, lowest first: a group may import only the groups that it lists.
        # The command line may import them all, and testkit is for tests alone.
        schema:
          files: ["${base-path}/schema/**", "!$test"]
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        providers:
          files: ["${base-path}/providers/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        recipe:
          files: ["${base-path}/internal/recipe/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        repo:
          files: ["${base-path}/internal/repo/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/repo
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        store:
          files: ["${base-path}/internal/store/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/store
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        policy:
          files: ["${base-path}/internal/policy/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/policy
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        recipes:
          files: ["${base-path}/recipes/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/internal/repo/git
            - example.com/prr/schema
            - example.com/prr/internal/recipe
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        review:
          files: ["${base-path}/internal/review/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/providers
            - example.com/prr/internal/review
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        output:
          files: ["${base-path}/internal/output/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/review
            - example.com/prr/internal/output
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        runner:
          files: ["${base-path}/runner/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/providers
            - example.com/prr/internal/review
            - example.com/prr/internal/output
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        steps:
          files: ["${base-path}/steps/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/internal/review
            - example.com/prr/runner
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        forge:
          files: ["${base-path}/internal/forge/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/review
            - example.com/prr/internal/output
            - example.com/prr/internal/forge
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        replay:
          files: ["${base-path}/internal/replay/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/providers
            - example.com/prr/internal/review
            - example.com/prr/runner
            - example.com/prr/steps
            - example.com/prr/internal/replay
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        app:
          files: ["${base-path}/internal/app/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/providers
            - example.com/prr/internal/review
            - example.com/prr/runner
            - example.com/prr/steps
            - example.com/prr/recipes
            - example.com/prr/internal/store
            - example.com/prr/internal/output
            - example.com/prr/internal/replay
            - example.com/prr/examples/demo
            - example.com/prr/internal/app
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        eval:
          files: ["${base-path}/internal/eval/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/internal/review
            - example.com/prr/runner
            - example.com/prr/internal/store
            - example.com/prr/internal/app
            - example.com/prr/internal/eval
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        authoring:
          files: ["${base-path}/internal/authoring/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/providers
            - example.com/prr/internal/review
            - example.com/prr/runner
            - example.com/prr/steps
            - example.com/prr/recipes
            - example.com/prr/internal/replay
            - example.com/prr/internal/app
            - example.com/prr/internal/eval/suite
            - example.com/prr/examples/ci
            - example.com/prr/internal/authoring
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        mcp:
          files: ["${base-path}/internal/mcp/**", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base
            - example.com/prr/internal/recipe
            - example.com/prr/internal/repo
            - example.com/prr/internal/policy
            - example.com/prr/internal/review
            - example.com/prr/internal/store
            - example.com/prr/internal/output
            - example.com/prr/internal/app
            - example.com/prr/internal/mcp
          deny: [{pkg: example.com/prr/, desc: not below this group}]
        cli:
          files: ["${base-path}/internal/cli/**", "!$test"]
          deny: [{pkg: example.com/prr/internal/testkit, desc: for tests alone}]
        yaml:
          files: ["$all", "!$test", "!${base-path}/internal/recipe/yamlfile/*.go"]
          deny: [{pkg: gopkg.in/yaml.v3, desc: YAML is read and written in internal/yamlfile}]
        expr:
          files: ["$all", "!${base-path}/internal/recipe/lang/*.go"]
          deny: [{pkg: github.com/expr-lang/expr, desc: expressions are compiled in internal/lang}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
