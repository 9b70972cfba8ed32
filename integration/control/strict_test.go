package control

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

// This node aggregates logs in the indexed format, watches containers' memory
// itself and, as Apache's do, keeps HADOOP_MAPRED_HOME from containers.
func TestFailuresOnAStricterNode(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.Options{DataNodes: 1, Settings: map[string]string{
		"yarn.log-aggregation.file-formats":                "IFile",
		"yarn.log-aggregation.file-controller.IFile.class": "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController",
		"yarn.nodemanager.resource.memory.enforced":        "false", // true leaves it to cgroups
		"yarn.nodemanager.env-whitelist":                   "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_YARN_HOME,HADOOP_CONF_DIR,PATH,LANG,GOSUBMIT_SANDBOX_CLASS_LISTS,GOSUBMIT_SANDBOX_OF",
	}})
	diagnose(t, c, failure("MapReduce", "will not find the class MRAppMaster", "yarn.app.mapreduce.am.env"))
	unmended := background(t, c, script("prices.py"), mapsOnly, oneAttempt)

	// The fix that both give.
	home := "=HADOOP_MAPRED_HOME=" + harness.Hadoop(t).Home
	mended := []string{"-Dyarn.app.mapreduce.am.env" + home, "-Dmapreduce.map.env" + home, "-Dmapreduce.reduce.env" + home}
	c.Gosubmit(t, append([]string{"doctor"}, mended...)...).MustRun()
	hungry := background(t, c, script("hungry.py"), mapsOnly, oneAttempt, mended, []string{"-D", "mapreduce.map.memory.mb=512"})
	id, _, _ := explanation(t, streaming(t, c, "pear n/a\n", script("prices.py"), mapsOnly, oneAttempt, mended))
	await(t, c, "Set HADOOP_MAPRED_HOME", "why", unmended)
	killed := await(t, c, "Raise mapreduce.map.memory.mb", "why", hungry).Stdout
	t.Log(killed)
	assert.Regexp(t, "killed for its size: .* of 512 MB physical memory used", killed)

	logs := await(t, c, "LogAggregationType: AGGREGATED", "logs", id, mapAttempt(id, 0))
	assert.Equal(t, c.Java(t, "job", "-logs", id, mapAttempt(id, 0)).MustRun().Stdout, logs.Stdout)
	why := job(t, c, "why", id).Stdout
	assert.Contains(t, why, "ValueError: invalid literal")
	assert.Contains(t, why, "/input.txt, bytes 0 to 9")
}
