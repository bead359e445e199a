package scorecard

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"example.com/prr/internal/eval"
	"example.com/prr/internal/eval/stats"
)

// The edges of the plot, within the page's picture of 720 by 340.
const (
	plotLeft, plotRight = 60, 700
	plotTop, plotBottom = 15, 290
	plotColours         = 6
)

// plot shows the share of known bugs that each arm found, against what a review cost.
type plot struct {
	Axis           string
	XTicks, YTicks []tick
	Points         []point
}

type tick struct {
	At    int
	Label string
}

// point is an arm, with its intervals from Left to Right and from Top to Bottom.
type point struct {
	Name, Figures                  string
	Number, Colour                 int
	X, Y, Left, Right, Top, Bottom int
}

// newPlot returns nil if no arm has finished a case with bugs. Unless every cost is known, calls stand for cost.
func newPlot(arms []eval.Arm) *plot {
	arms = slices.DeleteFunc(slices.Clone(arms), func(a eval.Arm) bool { return a.FoundShare == nil })
	if len(arms) == 0 {
		return nil
	}
	p := &plot{Axis: "Dollars a review"}
	price, format := func(a eval.Arm) *stats.Estimate { return a.PerReview.Cost }, dollars
	if slices.ContainsFunc(arms, func(a eval.Arm) bool { return a.PerReview.Cost == nil }) {
		p.Axis = "Calls a review (a model has no price)"
		price, format = func(a eval.Arm) *stats.Estimate { return a.PerReview.Calls }, tenths
	}
	most := 0.0
	for _, a := range arms {
		most = max(most, *cmp.Or(price(a).High, &price(a).Value))
	}
	const intervals = 5
	step := roundUp(cmp.Or(most, 1) * 1.05 / intervals)
	x := func(v float64) int { return plotLeft + int(v/(step*intervals)*(plotRight-plotLeft)) }
	y := func(v float64) int { return plotBottom - int(v*(plotBottom-plotTop)) }
	for i := range intervals + 1 {
		n := float64(i)
		p.XTicks = append(p.XTicks, tick{x(n * step), strconv.FormatFloat(n*step, 'g', 4, 64)})
		p.YTicks = append(p.YTicks, tick{y(n / intervals), percent(n / intervals)})
	}
	for i, a := range arms {
		across, up := price(a), a.FoundShare
		p.Points = append(p.Points, point{
			Name: a.Name, Figures: percent(up.Value) + " at " + format(across.Value), Number: i + 1, Colour: i % plotColours,
			X: x(across.Value), Left: x(*cmp.Or(across.Low, &across.Value)), Right: x(*cmp.Or(across.High, &across.Value)),
			Y: y(up.Value), Top: y(*up.High), Bottom: y(*up.Low),
		})
	}
	return p
}

// roundUp returns the next number that is 1, 2 or 5 times a power of ten.
func roundUp(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= v {
			return times * power
		}
	}
	return 10 * power
}
