package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print gosubmit's version",
		Example: "  gosubmit version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// mrjob takes the first number for Hadoop's release, and picks its commands by it.
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "gosubmit (for Hadoop %s) %s\n", hadoopRelease, version())
			return err
		},
	}
}

func version() string {
	module := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
