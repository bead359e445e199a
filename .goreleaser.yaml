# Builds the archives into dist/, and publishes nothing:
#   goreleaser release --clean              at a tag
#   goreleaser release --clean --snapshot   anywhere else
version: 2
project_name: prr

before:
  hooks:
    - sh -ec 'mkdir -p completions; for shell in bash zsh fish powershell; do go run -trimpath ./cmd/prr completion $shell >completions/prr.$shell; done; mv completions/prr.powershell completions/prr.ps1'

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/prr
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # prr version reads what Go stamps from git, whatever GOFLAGS says.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README.md
      - docs/*.md
      - docs/images/*
      - completions
      - examples/skill/SKILL.md

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
