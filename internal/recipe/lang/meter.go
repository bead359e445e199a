package lang

import (
	"errors"
	"math"
)

// Limits on one evaluation or rendering.
const (
	// maxText is the longest text that may be built or written.
	maxText = 16 << 20
	// maxSteps bounds time and memory. A step is about the work of reading one item of a list.
	maxSteps = 4_000_000
	// maxValueDepth is how deep lists and objects may nest.
	maxValueDepth = 32
)

// What things cost, in steps.
const (
	bytesReadPerStep  = 256
	bytesBuiltPerStep = 16
	stepsPerItemBuilt = 4
	exprNodesPerStep  = 2
	// stepsPerTemplateNode is higher than an expression's because text/template works by reflection.
	stepsPerTemplateNode = 4
)

var (
	errTooMuchText = errors.New("it builds more than 16 MiB of text")
	errTooMuchWork = errors.New("it takes too much work; use fewer loops inside loops, or smaller values")
	errTooDeep     = errors.New("it builds lists or objects nested too deeply")
	errNotFinite   = errors.New("it divides by zero, or a number is too large")
)

// meter is the state of one evaluation: its variables, and the work done so far.
type meter struct {
	vars  map[string]any
	steps int
	// answers remembers what changed and mentions said, since a loop may ask again for each item.
	answers  map[question]bool
	folded   *string
	patterns map[string]pattern
}

// spend charges for count things of the given cost.
func (m *meter) spend(count, cost int) error {
	if count <= 0 || cost <= 0 {
		return nil
	}
	if count > (maxSteps-m.steps)/cost {
		return errTooMuchWork
	}
	m.steps += count * cost
	return nil
}

// roomFor refuses, before it is built, a text of base bytes with count pieces of the given size added.
func roomFor(base, count, size int) error {
	if base > maxText || count > 0 && size > (maxText-base)/count {
		return errTooMuchText
	}
	return nil
}

// built charges for a value that a function made.
func (m *meter) built(v any) error {
	switch v := v.(type) {
	case string:
		if len(v) > maxText {
			return errTooMuchText
		}
		return m.spend(len(v)/bytesBuiltPerStep, 1)
	case []any:
		return m.spend(len(v), stepsPerItemBuilt)
	}
	return nil
}

// weigh charges for reading all of a value, and returns about how long it is as text. A list that holds
// another twice is cheap to build but not to read, so every deep read is weighed first.
func (m *meter) weigh(v any) (int, error) {
	var size int
	err := m.weighAt(v, 0, &size)
	return size, err
}

func (m *meter) weighAt(v any, depth int, size *int) error {
	if depth > maxValueDepth {
		return errTooDeep
	}
	*size += depth
	switch v := v.(type) {
	case string:
		*size += len(v)
		return m.spend(1+len(v)/bytesReadPerStep, 1)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return errNotFinite
		}
		_, exponent := math.Frexp(v)
		*size += max(exponent, -exponent) / 3 // its digits
	case []any:
		for _, item := range v {
			if err := m.weighAt(item, depth+1, size); err != nil {
				return err
			}
		}
	case map[string]any:
		for name, member := range v {
			*size += len(name)
			if err := m.weighAt(member, depth+1, size); err != nil {
				return err
			}
		}
	}
	return m.spend(1, 1)
}
