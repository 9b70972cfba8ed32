package wrappers

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/jobsubmit"
)

func (c *client) luigi(options ...string) *harness.Command {
	c.write("luigi.cfg", fmt.Sprintf("[hadoop]\nstreaming-jar=%s\npython-executable=%s\nscheduler=capacity\n[retcode]\ntask_failed=1\nscheduling_error=1\n",
		absentStreamingJar, c.python()))
	return c.command(c.python(), append([]string{"-m", "luigi", "--module", "luigi_words", "Report", "--local-scheduler", "--dir", c.dir}, options...)...)
}

func TestLuigiGetsItsOutput(t *testing.T) {
	c := newClient(t)
	run := c.luigi().MustRun()
	assert.Equal(t, "be\t2\nnot\t1\nor\t1\nto\t2\n", run.Stdout, run.Stderr)
}

func TestLuigiKillsItsJobWhenItIsTerminated(t *testing.T) {
	c := newClient(t)
	running := c.luigi("--pool", "parked").Start()
	job := c.attach(running.AwaitStderr(`Running job: (job_\w+)`)[1])
	running.Signal(syscall.SIGTERM)
	assert.Contains(t, running.Wait().Stdout, "Killing application "+job.ID().Application())
	status, err := job.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, jobsubmit.Killed, status.State)
}
