package compat

import (
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestDryRunOfEveryVerbChangesNothing(t *testing.T) {
	cluster := harness.Shared(t)
	dir := cluster.Dir(t)
	cluster.Put(t, dir+"/in", "x\n")
	fsys := cluster.Connect(t).FileSystem()
	before, err := fsys.Stat(t.Context(), dir)
	require.NoError(t, err)

	resourceManager, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer resourceManager.Close()
	var called atomic.Bool
	go func() {
		if conn, err := resourceManager.Accept(); err == nil {
			called.Store(true)
			conn.Close()
		}
	}()

	local := files{"stop.txt": "the\n", "job.xml": site(
		prop("yarn.resourcemanager.address", "127.0.0.1:1"), // -jt beats it
		prop("mapred.input.dir", dir+"/in"), prop("mapred.output.dir", dir+"/out"))}.write(t)
	paths := " -input " + dir + "/in -output " + dir + "/out"
	for _, line := range []string{"streaming -mapper cat" + paths, "run -mapper TokenCounterMapper" + paths, "pipes -program stop.txt" + paths, "job -submit job.xml"} {
		plan := t.TempDir()
		cmd := cluster.Gosubmit(t, append(words(line), "--dry-run", plan, "-files", "stop.txt", "-jt", resourceManager.Addr().String(),
			"-D", "yarn.app.mapreduce.am.staging-dir="+dir+"/staging", "-D", "fs.s3a.secret.key=hunter2", "-D", "yarn.app.mapreduce.am.env=KEY=${fs.s3a.secret.key}")...)
		cmd.Dir = local
		cmd.MustRun()
		for name, part := range map[string]string{"job.xml": "******", "launch.json": `"KEY": "******"`, "job.split": dir + "/in", "job.splitmetainfo": "META-SPL"} {
			content, err := os.ReadFile(filepath.Join(plan, name))
			require.NoError(t, err, line)
			assert.Contains(t, string(content), part, line)
			assert.NotContains(t, string(content), "hunter2", line)
		}
	}

	after, err := fsys.Stat(t.Context(), dir)
	require.NoError(t, err)
	assert.Equal(t, before.ModTime, after.ModTime, "something was made in the directory of the staging area and the output")
	assert.False(t, called.Load(), "the ResourceManager was called")
}
