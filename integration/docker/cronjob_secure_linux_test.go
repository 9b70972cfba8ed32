//go:build full

package docker_test

import (
	"bufio"
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

func TestCronJobIsEvictedRetriedAndRepeated(t *testing.T) {
	c := harness.Start(t, sandbox.Options{Kerberos: true, DataNodes: 1, Settings: map[string]string{"mapreduce.job.maps": "1"}})
	s := c.Sandbox(t)
	data := objectsFor(t, c, readFile(t, s.Krb5Config()), readFile(t, s.Keytab(c.User)))
	c.Put(t, "wordcount/in/text", "To be, or not to be\n")

	type outcome struct {
		ID     string `json:"job_id"`
		State  string
		status int
	}
	runPod := func(evict bool) (o outcome) {
		cmd := pod(t, data, "wordcount-1")
		var stdout strings.Builder
		cmd.Stdout = &stdout
		stderr, err := cmd.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			t.Log(lines.Text())
			if evict && strings.Contains(lines.Text(), "Running job:") {
				require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
			}
		}
		_ = cmd.Wait()
		o.status = cmd.ProcessState.ExitCode()
		require.NoError(t, json.Unmarshal([]byte(stdout.String()), &o))
		return o
	}

	evicted := runPod(true)
	assert.Equal(t, outcome{evicted.ID, "KILLED", 128 + int(syscall.SIGTERM)}, evicted)
	retried := runPod(false)
	require.Equal(t, outcome{retried.ID, "SUCCEEDED", 0}, retried)
	assert.NotEqual(t, evicted.ID, retried.ID)
	assert.Equal(t, strings.Fields("2 be 1 not 1 or 2 to"), strings.Fields(c.ReadOutput(t, "wordcount/wordcount-1")))
	assert.Equal(t, retried, runPod(false))
}
