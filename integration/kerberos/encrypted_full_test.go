//go:build full

package kerberos_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

// This cluster has what the package's own lacks: single servers, which tokens
// name by address, one level of protection, and DataNodes that insist on the
// NameNode's key and on triple DES.
func TestClusterWithEncryptedTransfersAndNoFailover(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, sandbox.Options{Kerberos: true, Protection: "integrity", DataNodes: 2, Settings: map[string]string{
		"dfs.encrypt.data.transfer": "true", "dfs.encrypt.data.transfer.algorithm": "3des", "dfs.encrypt.data.transfer.cipher.suites": "",
	}})
	dir, long := c.Dir(t), strings.Repeat("0123456789", 30_000)
	c.Put(t, dir+"/long", long)
	require.Equal(t, long, c.Read(t, dir+"/long"))

	c.Put(t, dir+"/in", words)
	gosubmit(t, c, []string{withoutTicket(t)}, countJob(dir+"/in", dir+"/out", "cat", "-tokenCacheFile", tokenFile(t, c))...).MustRun()
	requireCounted(t, c, dir+"/out", "alice")

	requireSentence(t, statRoot(t, with(c.Options(t), "hadoop.rpc.protection=privacy")),
		`offers the protection \[integrity\], and hadoop.rpc.protection accepts only \[privacy\]`)
}
