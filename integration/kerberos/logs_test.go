package kerberos_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/jobsubmit"
)

// The first attempt fails at once. The second keeps the job alive, and so the
// logs on the node, until the gate opens.
func TestFailureIsExplainedFromTheNodeAndFromAggregatedLogs(t *testing.T) {
	t.Parallel()
	const cause = "the ledger is missing"
	c := secure(t)
	dir, gate := c.Dir(t), filepath.Join(t.TempDir(), "gate")
	c.Put(t, dir+"/in", words)
	script := filepath.Join(t.TempDir(), "map.sh")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\necho "+cause+" >&2\n"+
		"case $mapreduce_task_attempt_id in *_1) until [ -e "+gate+" ]; do sleep 0.2; done;; esac\nexit 3\n"), 0o700))
	command := c.Gosubmit(t, "streaming", "-D", "mapreduce.job.maps=1", "-D", "mapreduce.map.maxattempts=2", "-files", script,
		"-input", dir+"/in", "-output", dir+"/out", "-mapper", "map.sh", "-numReduceTasks", "0").Start()
	id := jobID(t, command.AwaitStderr(`Running job: (\S+)`)[1])
	command.AwaitStderr(`_0, Status : FAILED`)

	job := jobsubmit.NewClient(c.Connect(t)).Attach(id)
	status, err := job.Explain(t.Context())
	require.NoError(t, err)
	require.Len(t, status.Causes, 1)
	require.Contains(t, status.Causes[0].Stderr, cause, status.Causes[0].NoLogs)
	ctx, first := t.Context(), status.Causes[0].Attempt
	checkStderr := func(t require.TestingT, job *jobsubmit.Running, aggregated bool) {
		var text []byte
		for log, err := range job.Logs(ctx, first) {
			require.NoError(t, err)
			require.Equal(t, aggregated, log.Aggregated)
			if log.Name == "stderr" {
				text, err = io.ReadAll(log.Content)
				require.NoError(t, err)
			}
		}
		require.Contains(t, string(text), cause)
	}
	checkStderr(t, job, false)

	require.NoError(t, os.WriteFile(gate, nil, 0o600))
	result := command.Wait()
	require.Equal(t, 1, result.Status, result.Stderr)
	require.Contains(t, result.Stderr, cause)

	// A login by tokens cannot answer the node's challenge, so only HDFS is left.
	conn, _ := connect(t, withTokens(t, c, tokenFile(t, c)))
	job = jobsubmit.NewClient(conn).Attach(id)
	require.EventuallyWithT(t, func(t *assert.CollectT) { checkStderr(t, job, true) }, 5*time.Minute, 300*time.Millisecond)
	status, err = job.Explain(t.Context())
	require.NoError(t, err)
	require.Contains(t, status.Causes[0].Stderr, cause, status.Causes[0].NoLogs)
}
