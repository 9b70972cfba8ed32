package gojobs_test

import (
	"flag"
	"fmt"
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/jobsubmit"
	"github.com/gosubmit/gosubmit/mr"
)

var poison = flag.String("poison", "", "the line on which the failing job's map panics")

var failing = mr.Job[string, int]{Name: "failing", Map: mapUntilPoison, Reduce: refuseAll}

func mapUntilPoison(_ *mr.Task, lines iter.Seq[string], emit func(string, int)) error {
	for line := range lines {
		if line == *poison {
			swallow(line)
		}
		emit(line, 1)
	}
	return nil
}

func swallow(line string) { panic("cannot swallow " + line) }

func refuseAll(_ *mr.Task, groups iter.Seq2[string, iter.Seq[int]], _ func(key, value string)) error {
	for key := range groups {
		return fmt.Errorf("no use for %s", key)
	}
	return nil
}

func TestPanicReachesTheTerminal(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	// So much follows the bad line that the JVM is still sending when the program exits.
	c.Put(t, dir+"/in/a", "fine\n${bad} line\n"+strings.Repeat("more\n", 2_000_000))
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := c.Program(t, self, "-poison", "${bad} line", "-input", dir+"/in", "-output", dir+"/out",
		"-D", "mapreduce.job.maps=1", "-D", "mapreduce.map.maxattempts=1")
	cmd.Env = append(cmd.Env, commandVariable+"=1")

	r := cmd.Run()
	assert.Equal(t, 1, r.Status)
	assert.Regexp(t, `on the line at byte 5 of hdfs://.*/in/a:\n.*panic: cannot swallow \$\{bad\} line\n`+
		`.*at \S+\.swallow \(\S+/failures_test.go:\d+\)\n.*at \S+\.mapUntilPoison`, r.Stderr)
}

func TestReturnedErrorReachesTheCaller(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in/a", "pear\napple\n")
	runner := mr.Runner{Cluster: c.Connect(t)}
	status, err := runner.Run(t.Context(), failing, jobsubmit.Job{
		Inputs: []string{dir + "/in"}, Output: dir + "/out",
		Settings: map[string]string{"mapreduce.job.maps": "1", "mapreduce.reduce.maxattempts": "1"},
	})
	require.Error(t, err)
	assert.Regexp(t, `on the key "apple":\n.*error: no use for apple\n.*at \S+\.refuseAll \(\S+/failures_test.go:\d+\)`, err.Error())
	assert.Equal(t, jobsubmit.Failed, status.State)
}
