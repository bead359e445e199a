package store

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkStoredRuns(b *testing.B) {
	for _, count := range []int{50, 5000} {
		s := newStore(b)
		for range count {
			passed(b, s)
		}
		b.Run(fmt.Sprint("history/", count), func(b *testing.B) {
			for b.Loop() {
				for _, r := range must(s.History(20)) {
					r.State()
				}
			}
		})
		b.Run(fmt.Sprint("show-last/", count), func(b *testing.B) {
			for b.Loop() {
				must(must(s.Find("last")).Result())
			}
		})
		// The store is at its limit, so each run also retires one.
		b.Run(fmt.Sprint("run/", count), func(b *testing.B) {
			for b.Loop() {
				passed(b, s)
				require.NoError(b, s.Retain(count, nil))
			}
		})
	}
}
