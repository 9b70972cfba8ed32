package kerberos_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

// The driver has no ticket on its node, only the tokens that its launcher was given.
func TestDriverSubmitsWithDelegationTokens(t *testing.T) {
	t.Parallel()
	c := secure(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in", "to be or not to be\n")
	run := c.Gosubmit(t, "jar", harness.Hadoop(t).ExamplesJar(), "wordcount", "-Dmapreduce.job.ubertask.enable=true", dir+"/in", dir+"/out").MustRun()
	assert.Equal(t, "be\t2\nnot\t1\nor\t1\nto\t2\n", c.ReadOutput(t, dir+"/out"))

	assert.Regexp(t, `Executing with tokens: .*RM_DELEGATION_TOKEN`, run.Stderr)
	assert.NotRegexp(t, `YARN_AM_RM_TOKEN|Kind: mapreduce\.job`, run.Stderr)
	assert.Contains(t, run.Stderr, "Reduce output records=4")
}
