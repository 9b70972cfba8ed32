package main

import "github.com/spf13/cobra"

func jobCommand() *cobra.Command { return nil }
