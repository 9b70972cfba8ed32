// Package hdfs_test tests package cluster's file system on real daemons.
package hdfs_test

import (
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/integration/internal/proxy"
)

func TestMain(m *testing.M) { harness.Main(m) }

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

// nameNodeProxy returns options that reach the sandbox's NameNode through a proxy.
func nameNodeProxy(t *testing.T, c *harness.Cluster) (*proxy.Proxy, cluster.Options) {
	t.Helper()
	c.Sandbox(t) // another cluster may hide its calls, or have several NameNodes
	opts := c.Options(t)
	uri, err := url.Parse(opts.Config.Get("fs.defaultFS"))
	require.NoError(t, err)
	p := proxy.Start(t, uri.Host)
	opts.Dial = proxy.Dial(p)
	return p, opts
}

func methods(p *proxy.Proxy) []string {
	var names []string
	for _, call := range p.Calls() {
		names = append(names, call.Method)
	}
	return names
}

func count(p *proxy.Proxy, method string) int {
	return len(slices.DeleteFunc(methods(p), func(m string) bool { return m != method }))
}

// first applies action to the first n calls of a method.
func first(n int, method string, action proxy.Action) func(proxy.Call) proxy.Action {
	var mu sync.Mutex
	return func(call proxy.Call) proxy.Action {
		mu.Lock()
		defer mu.Unlock()
		if call.Method != method || n == 0 {
			return proxy.Pass
		}
		n--
		return action
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func readFrom(t *testing.T, files *cluster.FileSystem, path string, offset int) []byte {
	t.Helper()
	r, err := files.OpenAt(t.Context(), path, int64(offset))
	require.NoError(t, err)
	defer r.Close()
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return data
}
