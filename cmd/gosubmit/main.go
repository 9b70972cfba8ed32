// Command gosubmit submits MapReduce jobs to Hadoop without a JVM.
package main

import (
	"os"

	"github.com/gosubmit/gosubmit/internal/cli"
)

func main() {
	os.Exit(cli.Execute(cli.SignalContext(), rootCommand(), os.Args[1:]))
}
