version: "2"
run:
  build-tags: [conformance]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        # Imports run one way: cli, mcp -> app -> steps -> runner -> providers -> schema.
        schema:
          files: ["${base-path}/schema/*.go", "!$test"]
          deny: [{pkg: example.com/prr, desc: schema imports none of ours}]
        below-runner:
          files: ["${base-path}/providers/*.go", "!$test"]
          list-mode: lax
          allow:
            - example.com/prr/schema
            - example.com/prr/internal/base/fspath
            - example.com/prr/internal/base/modelname
            - example.com/prr/internal/base/plaintext
            - example.com/prr/internal/base/proc
            - example.com/prr/internal/base/suggest
          deny: [{pkg: example.com/prr, desc: providers know no runner and no findings}]
        below-steps:
          files: ["${base-path}/{providers,runner}/*.go", "!$test"]
          deny:
            - {pkg: example.com/prr/steps, desc: the runner knows no step kind}
        below-recipes:
          files: ["${base-path}/{providers,runner,steps}/*.go", "!$test"]
          deny:
            - {pkg: example.com/prr/recipes, desc: no mode lives in Go}
        below-app:
          files: ["$all", "!$test", "!${base-path}/internal/{cli,mcp,authored,explain,lint,scaffold}/*.go"]
          deny:
            - {pkg: example.com/prr/internal/app, desc: only the front ends and the packages behind the authoring commands use app}
        below-front-ends:
          files: ["$all", "!$test", "!${base-path}/internal/cli/*.go", "!${base-path}/cmd/**"]
          deny:
            - {pkg: example.com/prr/internal/cli, desc: only main uses the command line}
            - {pkg: example.com/prr/internal/mcp, desc: only the command line starts the server}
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
