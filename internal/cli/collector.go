package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// firstGCPercent puts off the first collection until the heap has 16 MiB, which a small review never reaches.
	firstGCPercent = 400
	// laterGCPercent keeps a large review small. Its heap is mostly text, which costs little to collect.
	laterGCPercent = 50
)

// paceCollector tunes the garbage collector, unless GOGC is set.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstGCPercent)
	// Nothing keeps this object, so the first collection frees it.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, laterGCPercent)
}
