package kerberos_test

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/jobsubmit"
	"github.com/gosubmit/gosubmit/sandbox"
)

const words = "b\na\nb\n"

// countJob returns streaming's arguments for a job with a reduce phase.
func countJob(input, output, mapper string, options ...string) []string {
	args := append([]string{"streaming", "-D", "mapreduce.job.maps=1"}, options...)
	return append(args, "-input", input, "-output", output, "-mapper", mapper, "-reducer", "uniq -c")
}

func requireCounted(t *testing.T, c *harness.Cluster, output, owner string) {
	t.Helper()
	require.Regexp(t, `^\s*1 a\s+2 b\s*$`, c.ReadOutput(t, output))
	info, err := c.Connect(t).FileSystem().Stat(t.Context(), output+"/part-00000")
	require.NoError(t, err)
	require.Equal(t, owner, info.Owner)
}

// newDir makes a directory where c.Dir does not: in a zone, or another name service.
func newDir(t *testing.T, c *harness.Cluster, parent string) string {
	dir := parent + "/" + rand.Text()
	require.NoError(t, c.Connect(t).FileSystem().MkdirAll(t.Context(), dir, 0o755))
	return dir
}

// stagingIn moves the staging directory, and leaves the history server's where it is.
func stagingIn(dir string) []string {
	return []string{
		"-D", "yarn.app.mapreduce.am.staging-dir=" + dir,
		"-D", "mapreduce.jobhistory.intermediate-done-dir=/tmp/hadoop-yarn/staging/history/done_intermediate",
	}
}

func TestJobFromAKeytabStagedInAnEncryptionZone(t *testing.T) {
	t.Parallel()
	c := secure(t)
	zone, dir := newDir(t, c, "/encrypted/aes256"), c.Dir(t)
	c.Put(t, zone+"/in", words)
	// The task gets its input only if it was given the user's secret too.
	script, secrets := filepath.Join(t.TempDir(), "map.sh"), filepath.Join(t.TempDir(), "secrets.json")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\ngrep -q 'database.open sesame' \"$HADOOP_TOKEN_FILE_LOCATION\" && cat\n"), 0o700))
	require.NoError(t, os.WriteFile(secrets, []byte(`{"database": "open sesame"}`), 0o600))

	options := append(stagingIn(zone), "--keytab", c.Sandbox(t).Keytab("alice"), "--principal", "alice", "-files", script, "-v", "--json",
		"-D", "hadoop.rpc.protection=privacy", "-D", "dfs.data.transfer.protection=privacy",
		"-D", "mapreduce.job.credentials.json="+secrets, "-D", "mapreduce.job.send-token-conf=dfs.nameservices|dfs.ha.namenodes.*|dfs.namenode.rpc-address.*|dfs.client.failover.*|dfs.namenode.kerberos.principal|hadoop.security.*|yarn.timeline-service.*")
	result := gosubmit(t, c, []string{withoutTicket(t)}, countJob(zone+"/in", dir+"/out", "map.sh", options...)...).MustRun()
	requireCounted(t, c, dir+"/out", "alice")
	require.NotContains(t, result.Stdout+result.Stderr, "open sesame")
}

// The user is two trusts away, and the mount table spans two name services.
// While the job waits, its master is reached at each level of protection.
func TestJobFromATicketCacheOfAnotherRealmThroughViewFS(t *testing.T) {
	t.Parallel()
	c := secure(t).As("dave")
	in, out := newDir(t, c, "hdfs://ns2/tmp"), c.Dir(t)
	c.Put(t, in+"/in", words)
	gate := filepath.Join(t.TempDir(), "gate")
	mapper := "sh -c 'until [ -e " + gate + " ]; do sleep 0.2; done; cat'"
	job := c.Gosubmit(t, countJob("viewfs://both/far/in", "viewfs://both/near/out", mapper,
		"-D", "fs.viewfs.mounttable.both.link./far="+in, "-D", "fs.viewfs.mounttable.both.link./near=hdfs://ns1"+out)...).Start()
	id := jobID(t, job.AwaitStderr(`Running job: (\S+)`)[1])
	job.AwaitStderr(`map 0% reduce 0%`)

	t.Run("master", func(t *testing.T) { checkMaster(t, c, id) })

	require.NoError(t, os.WriteFile(gate, nil, 0o600))
	result := job.Wait()
	require.Zero(t, result.Status, result.Stderr)
	requireCounted(t, c, out+"/out", "dave")
}

func TestJobAsAProxyUser(t *testing.T) {
	t.Parallel()
	c := secure(t)
	zone := newDir(t, c, "/encrypted/aes128")
	c.Put(t, zone+"/in", words)
	env := []string{withoutTicket(t), "KRB5KEYTAB=" + c.Sandbox(t).Keytab("scheduler"), "KRB5PRINCIPAL=" + c.Sandbox(t).Principal("scheduler")}
	args := countJob(zone+"/in", zone+"/out", "cat", append(stagingIn(zone), "-D", "hadoop.rpc.protection=integrity")...)

	refused := gosubmit(t, c, append(env, "HADOOP_PROXY_USER=bob"), args...).Run()
	require.Equal(t, 5, refused.Status)
	require.Contains(t, refused.Stderr, "scheduler@SANDBOX.TEST is not allowed to act for bob: unset HADOOP_PROXY_USER")

	gosubmit(t, c, append(env, "HADOOP_PROXY_USER=alice"), args...).MustRun()
	requireCounted(t, c, zone+"/out", "alice")
}

func TestJobFromATokenFileWhoseTokensOutliveIt(t *testing.T) {
	t.Parallel()
	c := secure(t)
	zone, file := newDir(t, c, "/encrypted/aes128"), filepath.Join(t.TempDir(), "tokens")
	c.Put(t, zone+"/in", words)
	c.Gosubmit(t, "token", "fetch", file).MustRun()

	noKerberos := []string{withoutTicket(t), "KRB5_CONFIG=" + file + ".missing"}
	args := countJob(zone+"/in", zone+"/out", "cat", append(stagingIn(zone), "-D", "hadoop.rpc.protection=privacy")...)
	result := gosubmit(t, c, append(noKerberos, "HADOOP_TOKEN_FILE_LOCATION="+file), args...).MustRun()
	requireCounted(t, c, zone+"/out", "alice")
	require.Contains(t, result.Stderr, "Reduce output records=2", "the counters come from the master or the history server")

	again := gosubmit(t, c, noKerberos, parkedJob(zone+"/in", zone+"/again", append(stagingIn(zone), "-tokenCacheFile", file)...)...).MustRun()
	killAtEnd(t, c, jobID(t, again.Stdout+again.Stderr))
}

func TestTokensServeAfterAFailover(t *testing.T) {
	c := secure(t)
	dir, file := c.Dir(t), tokenFile(t, c)
	c.Put(t, dir+"/in", words)
	for _, daemon := range []string{"namenode", "resourcemanager"} {
		require.NoError(t, c.Sandbox(t).FailOver(t.Context(), daemon+"2"))
		t.Cleanup(func() { require.NoError(t, c.Sandbox(t).FailOver(context.Background(), daemon+"1")) })
	}
	result := gosubmit(t, c, []string{withoutTicket(t)}, parkedJob(dir+"/in", dir+"/out", "-tokenCacheFile", file)...).MustRun()
	killAtEnd(t, c, jobID(t, result.Stdout+result.Stderr))
}

func TestThirtyTwoSubmissionsAtOnceFromOneKeytab(t *testing.T) {
	c := secure(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in", words)
	var processes []*harness.Process
	for range 32 {
		args := parkedJob(dir+"/in", dir+"/"+rand.Text(), "--keytab", c.Sandbox(t).Keytab("alice"))
		processes = append(processes, gosubmit(t, c, []string{withoutTicket(t)}, args...).Start())
	}
	ids := map[jobsubmit.ID]bool{}
	for _, p := range processes {
		result := p.Wait()
		require.Zero(t, result.Status, result.Stderr)
		id := jobID(t, result.Stdout+result.Stderr)
		killAtEnd(t, c.As(sandbox.Superuser), id)
		ids[id] = true
	}
	require.Len(t, ids, 32)
}
