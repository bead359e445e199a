// Package ci holds the workflows that prr init writes.
package ci

import _ "embed"

// GitHub is a workflow that gates pull requests.
//
//go:embed review.yml
var GitHub string

// GitLab holds the jobs that gate merge requests.
//
//go:embed gitlab.yml
var GitLab string
