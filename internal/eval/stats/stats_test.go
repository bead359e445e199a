package stats

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShareOfSingleThingsIsWilsons(t *testing.T) {
	e := Share([]float64{1, 1, 1, 1, 1, 1, 1, 1, 0, 0}, slices.Repeat([]float64{1}, 10))
	assert.InDeltaSlice(t, []float64{0.8, 0.4902, 0.9433}, []float64{e.Value, *e.Low, *e.High}, 1e-4)
	assert.Nil(t, Share(nil, nil))
}

func TestShareIsWiderWhenCasesDiffer(t *testing.T) {
	things := []float64{20, 20, 20, 20}
	alike, unlike := Share([]float64{10, 10, 10, 10}, things), Share([]float64{20, 0, 20, 0}, things)
	assert.InDelta(t, 0.3930, *alike.Low, 1e-4, "40 of 80")
	assert.InDelta(t, 0.1500, *unlike.Low, 1e-4, "2 of 4")
}

func TestMean(t *testing.T) {
	e := Mean([]float64{1, 2, 3, 4, 5})
	assert.InDeltaSlice(t, []float64{3, 1.037, 4.963}, []float64{e.Value, *e.Low, *e.High}, 1e-3)
	assert.Nil(t, Mean([]float64{4}).Low)
	assert.Zero(t, *Amount([]float64{0, 9}).Low)
	assert.InDelta(t, 2.228, student(10), 0.005)
	assert.InDelta(t, 2.042, student(30), 0.001)
}

func TestSignFlip(t *testing.T) {
	assert.InDelta(t, 1, SignFlip([]float64{0, 0}), 0)
	assert.InDelta(t, 2.0/64, SignFlip([]float64{1, 2, 3, 4, 5, 6, 0}), 0)
	assert.InDelta(t, 6.0/8, SignFlip([]float64{3, 1, -2}), 0)
	// The sign test gives 0.0414 for 15 of 20.
	assert.InDelta(t, 0.0414, SignFlip(append(slices.Repeat([]float64{1}, 15), -1, -1, -1, -1, -1)), 0.003)
}

func TestShareCountsCasesWhereTheirSpreadIsUnknown(t *testing.T) {
	assert.InDelta(t, 0.0546, *Share([]float64{5}, []float64{10}).Low, 1e-4, "half of 1")
	assert.InDelta(t, 0.6576, *Share([]float64{0, 0}, []float64{20, 20}).High, 1e-4, "0 of 2")
}
