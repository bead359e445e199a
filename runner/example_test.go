package runner_test

import (
	"context"
	"fmt"
	"log"
	"strings"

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

func ExamplePrepared_Run() {
	recipe, err := recipes.Load("diff")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := runner.Check(recipe, steps.All())
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := plan.Prepare(context.Background(), runner.Options{
		Subject:   schema.Subject{Files: []schema.File{{Path: "mean.py", Text: "def mean(xs):\n    return sum(xs) / len(xs)\n"}}},
		Providers: []providers.Spec{{Name: "scripted", Provider: scripted{}}},
	})
	if err != nil {
		log.Fatal(err) // nothing was sent
	}
	result := prepared.Run(context.Background(), runner.Session{Observe: func(e schema.Event) {
		if e.Kind == schema.StepEnded {
			fmt.Println("finished", e.Step)
		}
	}})
	var report strings.Builder
	if err := runner.WriteReport(&report, "markdown", result); err != nil {
		log.Fatal(err)
	}
	fmt.Println("in the report:", strings.Contains(report.String(), "An empty list divides by zero"))
	// Output:
	// finished opening
	// finished exam
	// finished ruling
	// in the report: true
}
