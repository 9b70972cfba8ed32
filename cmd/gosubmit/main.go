// Command gosubmit submits MapReduce jobs to Hadoop without a JVM.
package main

import (
	"os"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "gosubmit", SilenceUsage: true}
	for _, verb := range []*cobra.Command{splitsCommand(), runCommand(), jobCommand(), doctorCommand(), tokenCommand(), sandboxCommand(), demoCommand()} {
		if verb != nil {
			root.AddCommand(verb)
		}
	}
	if root.Execute() != nil {
		os.Exit(1)
	}
}
