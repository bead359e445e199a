package runner_test

import (
	"context"
	"fmt"
	"log"

	"example.com/prr/providers"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// scripted stands in for a model. It gives one role a finding, and has the others accept it.
type scripted struct{}

func (scripted) Complete(_ context.Context, request providers.Request) (providers.Reply, error) {
	text := `{"summary": "Scripted.", "findings": [], "responses": []}`
	switch {
	case request.Form == "challenge":
		text = `{"responses": [{"id": "F1", "stance": "accept"}]}`
	case request.Role == "inspector":
		text = `{"findings": [{"title": "An empty list divides by zero", "severity": "high", "quote": "/ len(xs)"}]}`
	}
	return providers.Reply{Text: text}, nil
}

func Example() {
	recipe, err := recipes.Load("diff")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := runner.Check(recipe, steps.All())
	if err != nil {
		log.Fatal(err)
	}
	result, err := plan.Run(context.Background(), runner.Options{
		Subject:   schema.Subject{Files: []schema.File{{Path: "mean.py", Text: "def mean(xs):\n    return sum(xs) / len(xs)\n"}}},
		Providers: []providers.Spec{{Name: "scripted", Provider: scripted{}}},
		FailOn:    schema.High,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s:%d: %s (%s)\n", f.File, f.Line, f.Title, f.Status)
	}
	fmt.Println(result.Outcome)
	// Output:
	// mean.py:2: An empty list divides by zero (consensus)
	// failed
}
