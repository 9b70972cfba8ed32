package kerberos_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestGoJobLogsInFromAKeytab(t *testing.T) {
	t.Parallel()
	c := secure(t)
	dir, s := c.Dir(t), c.Sandbox(t)
	c.Put(t, dir+"/in/a", "The cat and the hat\nCat\n")
	cmd := c.Program(t, harness.Example(t, "wordcount"), "--keytab", s.Keytab("alice"), "--principal", s.Principal("alice"),
		"-D", "mapreduce.job.maps=1", "-files", "../../examples/wordcount/stop.txt", "-input", dir+"/in", "-output", dir+"/out")
	cmd.Env = append(cmd.Env, withoutTicket(t))
	cmd.MustRun()
	assert.Equal(t, "cat\t2\nhat\t1\n", c.ReadOutput(t, dir+"/out"))
}
