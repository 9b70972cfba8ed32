// Package failover_test fails real NameNodes, ResourceManagers and DataNodes
// under a client that is at work.
package failover_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// patient outlasts a failover on a busy machine, and sleeps little.
var patient = []string{
	"dfs.client.failover.max.attempts=2000",
	"dfs.client.retry.max.attempts=1000",
	"dfs.client.failover.sleep.base.millis=50",
	"dfs.client.failover.sleep.max.millis=300",
	"yarn.resourcemanager.connect.max-wait.ms=300000",
	"yarn.resourcemanager.connect.retry-interval.ms=200",
	"ipc.client.rpc-timeout.ms=120000",
}

// connect logs in with changed options. Settings are key=value.
func connect(t *testing.T, opts cluster.Options, settings ...string) *cluster.Cluster {
	t.Helper()
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		opts.Config.Set(key, value)
	}
	c, err := cluster.Connect(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}
