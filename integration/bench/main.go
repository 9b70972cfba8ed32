//go:build linux

// Command bench measures gosubmit beside Hadoop's Java client on one sandbox,
// and prints the tables of docs/performance.md. Start it with "make bench".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

// A scenario prints its own rows of the report.
type scenario struct {
	name string
	run  func(*bench, context.Context) error
}

// The order matters: those that leave work to the daemons come last.
var scenarios = []scenario{
	{"small", (*bench).smallSubmission},
	{"kerberos", (*bench).secureSubmission},
	{"status", (*bench).status},
	{"files", (*bench).manyCacheFiles},
	{"archive", (*bench).largeArchive},
	{"splits", (*bench).manySplits},
	{"listing", (*bench).listings},
	{"service", (*bench).service},
	{"job", (*bench).wholeJob},
	{"tasks", (*bench).taskCPU},
}

// options are the command's flags.
type options struct {
	runs      int
	inputs    int
	textBytes int64
	growth    bool
}

func main() {
	var opts options
	only := flag.String("run", "", "run only the scenarios that match this `expression`")
	flag.IntVar(&opts.runs, "runs", 5, "take medians of this `number` of runs")
	flag.IntVar(&opts.inputs, "inputs", 20_000, "list this `number` of files")
	flag.Int64Var(&opts.textBytes, "text", 1<<30, "count the words of this many `bytes`")
	flag.BoolVar(&opts.growth, "growth", true, "repeat the large rows at ten times their size")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *only, opts)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, only string, opts options) (err error) {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	s, err := sandbox.Open(os.Getenv(harness.SandboxVariable))
	if err != nil {
		return fmt.Errorf(`%w: run "make bench", which starts a sandbox`, err)
	}
	b, err := newBench(ctx, s, opts, new(report))
	if err != nil {
		return err
	}
	defer func() {
		b.report.write(os.Stdout)
		err = errors.Join(err, b.close(ctx))
	}()
	for _, s := range scenarios {
		if !chosen.MatchString(s.name) {
			continue
		}
		if err := s.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
