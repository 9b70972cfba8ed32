package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gosubmit",
		Short: "Submit MapReduce jobs to Hadoop without a JVM",
		Long: `gosubmit submits MapReduce jobs to Hadoop and follows them, without a JVM.

It finds the cluster through HADOOP_CONF_DIR. Options take one dash or two.`,
		Example: `  gosubmit doctor
  gosubmit streaming -files count.py -input books -output counts -mapper count.py -reducer 'uniq -c'`,
		Version: version(),
	}
	root.Flags().Bool("version", false, "print gosubmit's version")
	root.AddCommand(
		streamingCommand(), runCommand(), jarCommand(), pipesCommand(), jobCommand(), splitsCommand(), fsCommand(),
		cacheCommand(), doctorCommand(), tokenCommand(), sandboxCommand(), demoCommand(), versionCommand(),
	)
	return root
}
