//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A command is a process to measure from its start to its exit.
type command struct {
	argv, env []string
	dir       string
}

// A cost is what one run took.
type cost struct {
	wall, cpu time.Duration
	peakKiB   int64
	// servers is the CPU time of the sandbox's daemons meanwhile.
	servers time.Duration
}

// run returns the command's cost and output.
func (b *bench) run(ctx context.Context, c command) (cost, string, error) {
	// A child of this process would start with this one's peak memory as its own.
	peakFile := filepath.Join(b.local, "peak")
	cmd := exec.CommandContext(ctx, "/usr/bin/time", append([]string{"-f", "%M", "-o", peakFile}, c.argv...)...)
	var output bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.dir, append(os.Environ(), c.env...), &output, &output
	daemons := b.daemons()
	before, start := cpuTime(daemons), time.Now()
	err := cmd.Run()
	spent := cost{wall: time.Since(start), servers: cpuTime(daemons) - before}
	if err != nil {
		return cost{}, "", fmt.Errorf("%.300s: %w\n%s", strings.Join(c.argv, " "), err, &output)
	}
	spent.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	peak, err := os.ReadFile(peakFile)
	if err == nil {
		spent.peakKiB, err = strconv.ParseInt(strings.TrimSpace(string(peak)), 10, 64)
	}
	return spent, output.String(), err
}

// daemons returns the ids of the processes whose command names the sandbox.
func (b *bench) daemons() (pids []int) {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range commands {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(b.sandbox.Dir()+"/")) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func cpuTime(pids []int) (total time.Duration) {
	for _, pid := range pids {
		var spent unix.Timespec
		// The id that clock_getcpuclockid gives a process's clock.
		if unix.ClockGettime(int32(^pid<<3|2), &spent) == nil {
			total += time.Duration(spent.Nano())
		}
	}
	return total
}

// settle waits, for a few seconds at most, until the daemons have finished what
// the last run left them, so that no client pays for the other's.
func (b *bench) settle() {
	const glance, idle = 100 * time.Millisecond, 10 * time.Millisecond
	unix.Sync()
	daemons := b.daemons()
	for range 50 {
		before := cpuTime(daemons)
		time.Sleep(glance)
		if cpuTime(daemons)-before < idle {
			return
		}
	}
}

// median takes the middle value of each measure by itself.
func median(costs []cost) cost {
	return cost{
		wall:    middle(costs, func(c cost) time.Duration { return c.wall }),
		cpu:     middle(costs, func(c cost) time.Duration { return c.cpu }),
		peakKiB: middle(costs, func(c cost) int64 { return c.peakKiB }),
		servers: middle(costs, func(c cost) time.Duration { return c.servers }),
	}
}

func middle[T ~int64](costs []cost, measure func(cost) T) T {
	values := make([]T, len(costs))
	for i, c := range costs {
		values[i] = measure(c)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
