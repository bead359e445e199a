// Package demo holds the plan and the scripted replies that prr demo reviews.
package demo

import _ "embed"

// Recipe and Rounds are what the replies were written for.
const (
	Recipe = "redteam"
	Rounds = "3"
)

// Plan is an engineering plan with flaws to find.
//
//go:embed PLAN.md
var Plan string

// Replies are model-written replies about Plan.
//
//go:embed replies.yaml
var Replies string
