package main

import "github.com/spf13/cobra"

func splitsCommand() *cobra.Command { return nil }
