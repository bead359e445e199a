// Package bench measures what prr adds to the models' own time. It holds only benchmarks, which
// docs/performance.md describes:
//
//	go test ./internal/testkit/bench -bench .
package bench
