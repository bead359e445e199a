package plaintext

import (
	"fmt"
	"math"
	"strconv"
)

// Seconds returns "0.4s", "12s", "3m05s" or "1h02m".
func Seconds(seconds float64) string {
	whole := int(math.Round(seconds))
	switch {
	case seconds < 9.95:
		return fmt.Sprintf("%.1fs", seconds)
	case whole < 60:
		return fmt.Sprintf("%ds", whole)
	case whole < 3600:
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	}
	return fmt.Sprintf("%dh%02dm", whole/3600, whole%3600/60)
}

// Tokens returns "950", "12.3k" or "1.2M".
func Tokens(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}

// Cost returns dollars, or "unknown" for nil. Nothing that cost money is rounded to zero.
func Cost(dollars *float64) string {
	switch {
	case dollars == nil:
		return "unknown"
	case *dollars > 0 && *dollars < 0.01:
		return fmt.Sprintf("$%.4f", max(*dollars, 0.0001))
	}
	return fmt.Sprintf("$%.2f", *dollars)
}
