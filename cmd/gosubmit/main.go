// Command gosubmit submits MapReduce jobs to Hadoop without a JVM. Through a link
// named hadoop, mapred or yarn it stands in for that command.
package main

import (
	"os"

	"github.com/gosubmit/gosubmit/internal/cli"
)

func main() {
	putOffFirstCollection()
	root, args := commandFor(os.Args[0], os.Args[1:])
	os.Exit(cli.Execute(cli.SignalContext(), root, args))
}
