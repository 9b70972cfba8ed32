package display

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gosubmit/gosubmit/jobsubmit"
)

// queuedWorthTelling is how long a job waits before the scheduler's reason is
// added to Hadoop's lines.
const queuedWorthTelling = 10 * time.Second

// followInLines writes what Job.monitorAndPrintJob does.
func (d *Display) followInLines(ctx context.Context, job Job) (*jobsubmit.Status, error) {
	say := func(format string, args ...any) { d.Line("mapreduce.Job", fmt.Sprintf(format, args...)) }
	say("Running job: %s", job.ID())

	var s *jobsubmit.Status
	var progress string
	stopTimer := func() bool { return false }
	defer func() { stopTimer() }()
	for event, err := range job.Events(ctx) {
		if err != nil {
			return nil, err
		}
		s = event.Status
		stopTimer()
		if s.State == jobsubmit.Preparing {
			if reason := s.Waiting; reason != "" && !masterIsStarting(reason) {
				stopTimer = time.AfterFunc(queuedWorthTelling, func() { d.Logger().Warn("the job is waiting: " + reason) }).Stop
			}
			continue
		}
		if progress == "" {
			say("Job %s running in uber mode : %t", s.ID, s.Uber)
		}
		if now := fmt.Sprintf(" map %d%% reduce %d%%", percent(s.Maps.Fraction), percent(s.Reduces.Fraction)); now != progress {
			progress = now
			say("%s", progress)
		}
		if event.Attempt != nil {
			d.attemptLines(event.Attempt)
		}
	}
	if s.State == jobsubmit.Succeeded {
		say("Job %s completed successfully", s.ID)
	} else {
		say("Job %s failed with state %s due to: %s", s.ID, s.State, cmp.Or(s.Diagnostics, "NA"))
	}
	if s.Counters != nil {
		say("%s", s.Counters)
	}
	return s, nil
}

func (d *Display) attemptLines(a *jobsubmit.Attempt) {
	filter := cmp.Or(d.opts.TaskFilter, "FAILED")
	if filter != "ALL" && filter != string(a.Outcome) {
		return
	}
	d.Line("mapreduce.Job", fmt.Sprintf("Task Id : %s, Status : %s", a.ID, a.Outcome))
	if filter == "FAILED" {
		for _, text := range a.Diagnostics {
			d.print(Safe(text))
		}
	}
}

// masterIsStarting recognises the notes of a job that has had its turn.
func masterIsStarting(reason string) bool {
	return strings.Contains(reason, "waiting for AM container to")
}

// percent rounds halves up, as Java's formatter does.
func percent(fraction float32) int { return int(math.Round(float64(fraction) * 100)) }
