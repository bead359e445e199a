package field

import "example.com/prr/schema"

// Severities returns the name of each severity, worst first.
func Severities() []string {
	return []string{string(schema.Critical), string(schema.High), string(schema.Medium), string(schema.Low)}
}
