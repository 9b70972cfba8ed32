package main

import "github.com/spf13/cobra"

func sandboxCommand() *cobra.Command { return nil }
