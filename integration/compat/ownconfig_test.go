package compat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

// The client knows little more than the servers' addresses, and disagrees with
// the nodes about the staging directory and a task setting. One map prints the
// settings that it was given, which streaming puts in its environment.
func TestJobFromAClientWithItsOwnConfiguration(t *testing.T) {
	cluster := harness.Shared(t)
	cluster.Sandbox(t) // without Kerberos, and with settings that the test can rely on
	nodes, dir := cluster.Config(t), cluster.Dir(t)
	cluster.Put(t, dir+"/in", "x\n")
	const onlyNodes, both = "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "mapreduce.task.io.sort.mb"
	require.True(t, nodes.IsSet(onlyNodes) && nodes.IsSet(both), "the sandbox no longer sets these keys")

	var copied []string
	for _, key := range []string{"yarn.resourcemanager.address", "mapreduce.jobhistory.address"} {
		copied = append(copied, prop(key, nodes.Get(key)))
	}
	client := files{
		"core-site.xml": site(prop("fs.default.name", "${env.NAMENODE}"), include("copied.xml", ""),
			prop("yarn.app.mapreduce.am.staging-dir", dir+"/${env.TEAM}"), prop(both, "7"), prop("probe.markup", "&lt;a> &amp; ${"+both+"}")),
		"copied.xml": site(copied...),
	}.write(t)

	asVariable := strings.NewReplacer(".", "_", "-", "_")
	script := fmt.Sprintf(`sh -c 'cat >/dev/null; printf "%%s\t%%s\n" nodes "$%s" client "$%s" markup "$probe_markup" staging "$mapreduce_job_dir"'`,
		asVariable.Replace(onlyNodes), asVariable.Replace(both))
	cmd := cluster.Gosubmit(t, "streaming", "-D", "mapreduce.job.maps=1", "-D", "mapreduce.output.textoutputformat.separator=\x01",
		"-input", dir+"/in", "-output", dir+"/out", "-mapper", script, "-reducer", "NONE")
	cmd.Env = append(cmd.Env, "HADOOP_CONF_DIR="+client, "NAMENODE="+nodes.Get("fs.defaultFS"), "TEAM=ads")
	result := cmd.MustRun()

	output := cluster.ReadOutput(t, dir+"/out")
	assert.Contains(t, output, "nodes\x01"+nodes.Get(onlyNodes)+"\n")
	assert.Contains(t, output, "client\x017\n")
	assert.Contains(t, output, "markup\x01<a> & 7\n")
	assert.Contains(t, output, dir+"/ads/"+cluster.User+"/.staging/job_")
	assert.Contains(t, result.Stderr, "Map output records=4", "the counters of the finished job")
}
