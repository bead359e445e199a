// This program runs a recipe from Go, with a provider and a step kind of its own. It follows the
// progress and prints the findings or, given a format such as markdown, the whole report.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"

	"example.com/prr/providers"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

func main() {
	log.SetFlags(0)
	result, err := review(context.Background(), "recipe.yaml", "change.patch")
	if err != nil {
		log.Fatal(err) // nothing was sent
	}
	if len(os.Args) < 2 {
		printBriefly(result)
	} else if err := runner.WriteReport(os.Stdout, os.Args[1], result); err != nil {
		log.Fatal(err)
	}
	// No findings is not a pass: a review that could not finish has none either.
	if result.Outcome != schema.Passed {
		for _, verdict := range result.Gate {
			if verdict.Triggered {
				log.Println(verdict.Message)
			}
		}
		log.Fatal(cmp.Or(result.Reason, "The review did not pass."))
	}
}

func printBriefly(result *schema.Result) {
	fmt.Println(result.Summary)
	for _, f := range result.Findings {
		fmt.Printf("%s:%d: %s (%s, %s)\n", f.File, f.Line, f.Title, f.Severity, f.Status)
	}
	fmt.Println("outcome:", result.Outcome)
}

func review(ctx context.Context, recipeFile, patchFile string) (*schema.Result, error) {
	recipe, err := recipes.Load(recipeFile)
	if err != nil {
		return nil, err
	}
	plan, err := runner.Check(recipe, append(steps.All(), forbidKind))
	if err != nil {
		return nil, err
	}
	patch, err := os.ReadFile(patchFile)
	if err != nil {
		return nil, err
	}
	prepared, err := plan.Prepare(ctx, runner.Options{
		Subject: schema.Subject{Text: string(patch)},
		// providers.Catalog(nil) gives the ones that prr itself uses.
		Providers: []providers.Spec{{Name: "scripted", Provider: scripted{}}},
	})
	if err != nil {
		return nil, err
	}
	return prepared.Run(ctx, runner.Session{Observe: showProgress}), nil
}

// showProgress picks the events that it wants. runner.Progress(os.Stderr) would print prr's own lines.
func showProgress(e schema.Event) {
	if e.Kind == schema.StepStarted {
		log.Println("running", e.Step)
	}
}
