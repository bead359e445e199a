package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/store"
)

const (
	defaultHistory = 20
	maxTitleShown  = 50
)

// historyRow is one run in prr history --format json.
type historyRow struct {
	Number int    `json:"number"`
	ID     string `json:"id"`
	// State is the outcome, or running, killed or unreadable.
	State string `json:"state"`
	store.Summary
}

func historyCommand() *cobra.Command {
	var (
		limit  int
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "history",
		Short: "List this repository's runs, newest first",
		Args:  wantArgs(0, 0),
		RunE: inProject(func(_ context.Context, project *app.Project, _ []string) error {
			rows, err := readHistory(project, max(limit, 0))
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(rows)
			case len(rows) == 0:
				note("No runs here yet. prr list shows the recipes.")
				return nil
			}
			return printText(historyTable(rows))
		}),
	}
	command.Flags().IntVarP(&limit, "limit", "n", defaultHistory, "list at most `N` runs; 0 lists all")
	addJSONFlag(command.Flags(), &asJSON)
	return command
}

func readHistory(project *app.Project, limit int) ([]historyRow, error) {
	stored, err := project.Store()
	if err != nil {
		return nil, err
	}
	runs, err := stored.History(limit)
	rows := make([]historyRow, len(runs))
	for i, run := range runs {
		run.FillSummary()
		rows[i] = historyRow{Number: run.Number, ID: run.ID, State: run.State(), Summary: run.Summary}
		rows[i].Models = append([]string{}, run.Models...)
	}
	return rows, err
}

func historyTable(rows []historyRow) string {
	cells := [][]string{{"#", "RUN", "STARTED", "RECIPE", "OUTCOME", "FINDINGS", "KEPT", "SUBJECT", "MODELS", "COST"}}
	for _, row := range rows {
		state, findings := row.State, strconv.Itoa(row.Findings)
		if row.Degraded {
			state += ", degraded"
		}
		if !row.Outcome.Finished() && row.Findings == 0 {
			findings = "-"
		}
		cost, started := "-", "-"
		if !row.Started.IsZero() {
			started = row.Started.Local().Format("Jan 02 15:04")
		}
		if row.Cost != nil {
			cost = plaintext.Cost(row.Cost)
		}
		cells = append(cells, []string{
			strconv.Itoa(row.Number), row.ID, started, row.Recipe, state, findings, keptWords(row.Kept),
			plaintext.Line(row.Title, maxTitleShown), cmp.Or(plaintext.Line(strings.Join(row.Models, ", "), maxTitleShown), "-"), cost,
		})
	}
	return table(cells)
}

func keptWords(kept []int) string {
	switch {
	case kept == nil:
		return "-"
	case len(kept) == 0:
		return "none"
	}
	numbers := make([]string, len(kept))
	for i, n := range kept {
		numbers[i] = strconv.Itoa(n)
	}
	return plaintext.Line(strings.Join(numbers, ","), maxTitleShown)
}
