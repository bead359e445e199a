package app

import (
	"context"
	"os"
	"time"

	"example.com/prr/examples/demo"
	"example.com/prr/recipes"
	"example.com/prr/schema"
)

// Demo reviews the sample plan with its scripted replies. It reads no policy and stores nothing.
func Demo(ctx context.Context, ui UI) (*Review, error) {
	loaded, err := recipes.Load(demo.Recipe)
	if err != nil {
		return nil, err
	}
	recipe, err := check(loaded)
	if err != nil {
		return nil, err
	}
	empty, err := os.MkdirTemp("", "prr-demo-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(empty)
	project := &Project{Files: os.DirFS(empty)}
	e, err := project.newExecution(ctx, origin{
		Root: empty, Started: time.Now(), Settings: Settings{Inputs: map[string][]string{"rounds": {demo.Rounds}}}, Replies: &Replies{Name: "replies.yaml", Text: demo.Replies},
		Subject: schema.Subject{Kind: schema.SubjectFiles, Title: "PLAN.md", Files: []schema.File{{Path: "PLAN.md", Text: demo.Plan}}},
	}, nil, recipe, &Config{}, ui)
	if err != nil {
		return nil, err
	}
	return e.run(ctx), nil
}
