package main

import (
	"github.com/spf13/cobra"

	"github.com/gosubmit/gosubmit/internal/cli"
)

// splitsOptions holds what both sub-commands take.
type splitsOptions struct {
	cli.Generic
	all, json bool
}

func splitsCommand() *cobra.Command {
	var o splitsOptions
	cmd := &cobra.Command{
		Use:   "splits",
		Short: "See how an input is divided among maps",
		Long: `See how an input is divided among maps: plan the splits of a job to come,
or show those of a job that exists.`,
		Example: `  gosubmit splits plan --input '/logs/2026/01/*'
  gosubmit splits show hdfs:///tmp/hadoop-yarn/staging/alice/.staging/job_1767225600000_0042`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	o.Bind(cmd)
	cmd.PersistentFlags().BoolVar(&o.all, "all", false, "list every split after the summary")
	cmd.PersistentFlags().BoolVar(&o.json, "json", false, "print the summary and every split as one JSON object")
	cmd.AddCommand(splitsPlanCommand(&o), splitsShowCommand(&o))
	return cmd
}
