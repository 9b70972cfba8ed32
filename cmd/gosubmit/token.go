package main

import "github.com/spf13/cobra"

func tokenCommand() *cobra.Command { return nil }
