// Package demo holds the plan and the scripted replies that prr demo reviews.
package demo

import _ "embed"

// Plan is an engineering plan with flaws to find.
//
//go:embed PLAN.md
var Plan string

// Replies are model-written replies about Plan, for the redteam recipe with three rounds.
//
//go:embed replies.yaml
var Replies string
