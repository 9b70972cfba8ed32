//go:build full

package gojobs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/jobsubmit"
	"github.com/gosubmit/gosubmit/mr"
)

func TestTaskBinaryForAnotherMachineFailsAtOnce(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in/a", "a\n")
	foreign, err := os.ReadFile("/bin/true")
	require.NoError(t, err)
	foreign[18], foreign[19] = 0xfe, 0xfe // the ELF header's machine
	runner := mr.Runner{Cluster: c.Connect(t), TaskBinary: filepath.Join(t.TempDir(), "task")}
	require.NoError(t, os.WriteFile(runner.TaskBinary, foreign, 0o644))

	_, err = runner.Run(t.Context(), silent, jobsubmit.Job{
		Inputs: []string{dir + "/in"}, Output: dir + "/out",
		Settings: map[string]string{"mapreduce.job.maps": "1", "mapreduce.map.maxattempts": "1", "mapreduce.task.timeout": "0"},
	})
	assert.ErrorContains(t, err, "The program cannot run on this node (Linux ")
}
