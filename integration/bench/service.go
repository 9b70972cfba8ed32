//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gosubmit/gosubmit/jobsubmit"
)

// A loop first warms its client up, and then times this many submissions.
const warmUp, loopLength = 100, 100

// shortSleeps keeps Java's pauses of 200 and 400 ms from deciding its rate.
var shortSleeps = []string{
	"-D", "yarn.client.application-client-protocol.poll-interval-ms=5",
	"-D", "dfs.client.block.write.locateFollowingBlock.initial.delay.ms=5",
	"-D", "dfs.client.block.write.locateFollowingBlock.retries=12",
}

var loopTime = regexp.MustCompile(`(?m)^nanoseconds (\d+)$`)

// service compares one long-lived client with a JVM that has warmed up.
func (b *bench) service(ctx context.Context) error {
	if err := b.compile(); err != nil {
		return err
	}
	for _, width := range []int{1, 16} {
		work := fmt.Sprintf("%d at a time", width)
		costs, err := b.race(ctx, work, 1,
			func(ctx context.Context) (cost, error) { return b.goLoop(ctx, width) },
			func(ctx context.Context) (cost, error) { return b.javaLoop(ctx, width) })
		if err != nil {
			return err
		}
		ours, java := loopLength/costs[0].wall.Seconds(), loopLength/costs[1].wall.Seconds()
		b.report.add("Submissions a second | One Go client | One warm JVM | Ratio", work, figure(ours), figure(java), times(ours, java))
	}
	return nil
}

func (b *bench) goLoop(ctx context.Context, width int) (cost, error) {
	accepted := make(chan jobsubmit.ID, warmUp+loopLength)
	loop := func(count, width int) (cost, error) {
		return timed(func(ctx context.Context) error {
			var submitters errgroup.Group
			submitters.SetLimit(width)
			for range count {
				submitters.Go(func() error {
					running, err := b.client.Submit(ctx, b.job(scriptAndList))
					if err == nil {
						accepted <- running.ID()
					}
					return err
				})
			}
			return submitters.Wait()
		})(ctx)
	}
	_, warmErr := loop(warmUp, 16)
	spent, err := loop(loopLength, width)
	close(accepted)
	for id := range accepted {
		err = errors.Join(err, b.withdraw(ctx, id))
	}
	return spent, errors.Join(warmErr, err)
}

func (b *bench) javaLoop(ctx context.Context, width int) (cost, error) {
	args := append([]string{"SubmitLoop", fmt.Sprint(warmUp), fmt.Sprint(loopLength), fmt.Sprint(width)}, b.streaming(scriptAndList, shortSleeps...)[1:]...)
	_, output, err := b.run(ctx, b.java(args...))
	if err != nil {
		return cost{}, err
	}
	match := loopTime.FindStringSubmatch(output)
	if match == nil {
		return cost{}, fmt.Errorf("the loop did not report its time:\n%s", output)
	}
	nanoseconds, err := strconv.ParseInt(match[1], 10, 64)
	return cost{wall: time.Duration(nanoseconds)}, errors.Join(err, b.withdrawAll(ctx, output))
}
