//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
)

// status asks about a job that has succeeded, so the history server answers.
func (b *bench) status(ctx context.Context) error {
	job := b.job(shipment{})
	job.Queue = ""
	running, err := b.client.Submit(ctx, job)
	if err == nil {
		_, err = running.Wait(ctx)
	}
	if err == nil {
		err = b.fs.RemoveAll(ctx, job.Output)
	}
	if err != nil {
		return err
	}
	args := []string{"job", "-status", running.ID().String()}
	_, _, err = b.compare(ctx, row{
		work: "`job -status`",
		ours: b.process(b.gosubmit(args...), prints("Map input records=1")),
		java: b.process(b.java(args...), prints("Map input records=1")),
		floor: timed(func(ctx context.Context) error {
			_, err := b.client.Attach(running.ID()).Status(ctx)
			return err
		}),
	})
	return err
}

// wholeJob runs the small job to its end, which is mostly the cluster's time.
func (b *bench) wholeJob(ctx context.Context) error {
	const work = "Run the small job to its end"
	args := []string{
		"streaming", "-files", "count.sh,stop.txt", "-input", b.dir + "/small", "-output", b.dir + "/out",
		"-mapper", "count.sh", "-reducer", "uniq -c",
	}
	clearOutput := func(ctx context.Context, _ string) error { return b.fs.RemoveAll(ctx, b.dir+"/out") }
	costs, err := b.race(ctx, work, b.runs, b.process(b.gosubmit(args...), clearOutput), b.process(b.java(args...), clearOutput))
	if err == nil {
		b.report.add("End to end | gosubmit | Java | Wall time", work, duration(costs[0].wall), duration(costs[1].wall), times(costs[1].wall, costs[0].wall))
	}
	return err
}

func prints(text string) func(context.Context, string) error {
	return func(_ context.Context, output string) error {
		if !strings.Contains(output, text) {
			return fmt.Errorf("the output lacks %q:\n%s", text, output)
		}
		return nil
	}
}
