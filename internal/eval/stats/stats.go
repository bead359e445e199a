// Package stats gives 95% intervals and tests of difference. The case is the unit: the bugs of one
// change are found or missed together, and its repeats are no new evidence about other changes.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Estimate is a figure with its 95% interval. Low and High are nil for a mean of one case.
type Estimate struct {
	Value float64  `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

const z = 1.959964

// Share estimates the share of hits among all things, given each case's mean hits and its number of things.
// It is Wilson's interval, with fewer things counted the more the cases differ. It is nil with no things.
func Share(hits, things []float64) *Estimate {
	n, cases := sum(things), float64(len(things))
	if n == 0 {
		return nil
	}
	p, squares := sum(hits)/n, 0.0
	for i := range hits {
		squares += square(hits[i] - p*things[i])
	}
	if cases == 1 || p == 0 || p == 1 { // nothing shows how far cases differ
		n = cases
	} else if squares > 0 {
		variance := cases / (cases - 1) * squares / square(n)
		n = min(n, max(cases, p*(1-p)/variance))
	}
	centre, reach, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return &Estimate{p, new(max(0, (centre-reach)/scale)), new(min(1, (centre+reach)/scale))}
}

// Mean estimates the mean of one value for each case, with Student's interval. It is nil with no values.
func Mean(values []float64) *Estimate {
	n := float64(len(values))
	if n == 0 {
		return nil
	}
	e := &Estimate{Value: sum(values) / n}
	if n > 1 {
		squares := 0.0
		for _, v := range values {
			squares += square(v - e.Value)
		}
		reach := student(len(values)-1) * math.Sqrt(squares/(n-1)/n)
		e.Low, e.High = new(e.Value-reach), new(e.Value+reach)
	}
	return e
}

// Amount is Mean for what cannot be negative.
func Amount(values []float64) *Estimate {
	e := Mean(values)
	if e != nil && e.Low != nil {
		*e.Low = max(0, *e.Low)
	}
	return e
}

// student returns the 97.5th percentile of Student's t: from a table, and past it by Fisher's expansion.
func student(freedom int) float64 {
	if table := []float64{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262}; freedom <= len(table) {
		return table[freedom-1]
	}
	v := float64(freedom)
	return z + (z*z*z+z)/(4*v) + (5*math.Pow(z, 5)+16*z*z*z+3*z)/(96*v*v)
}

// exactUpTo is the most cases for which SignFlip tries every way. Past it, it draws as many ways as that has.
const exactUpTo = 16

// SignFlip is the two-sided paired permutation test: the chance of a total at least this far from
// zero, if each case's difference were as likely to have had the other sign.
func SignFlip(differences []float64) float64 {
	const rounding = 1e-9
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return math.Abs(d) < rounding })
	seen, exact := math.Abs(sum(differences)), len(differences) <= exactUpTo
	ways, asFar := 1<<min(len(differences), exactUpTo), 0
	random := rand.New(rand.NewPCG(1, 1))
	for way := range ways {
		total := 0.0
		for i, d := range differences {
			// The first way is always the one that was seen, so the chance is never zero.
			if exact && way>>i&1 == 1 || !exact && way > 0 && random.IntN(2) == 1 {
				d = -d
			}
			total += d
		}
		if math.Abs(total) >= seen-rounding {
			asFar++
		}
	}
	return float64(asFar) / float64(ways)
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func square(v float64) float64 { return v * v }
