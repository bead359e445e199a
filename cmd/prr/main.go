// Command prr runs peer reviews by several language models, from recipes.
package main

import (
	"os"

	"example.com/prr/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
