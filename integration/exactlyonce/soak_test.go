package exactlyonce

import (
	"context"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/jobsubmit"
)

type countedConn struct {
	net.Conn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The first only sets sync.Pool's contents aside.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestSoak(t *testing.T) {
	w := newWorld(t)
	tr := w.newTrial(t)
	require.Empty(t, tr.started())
	require.Empty(t, tr.staged())
	before := goleak.IgnoreCurrent()

	var open atomic.Int64
	opts := w.Options(t)
	opts.Config.Set("dfs.replication", "1")
	opts.Config.Set("mapreduce.client.submit.file.replication", "1")
	opts.Dial = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		open.Add(1)
		return countedConn{conn, sync.OnceFunc(func() { open.Add(-1) })}, nil
	}
	connection, err := cluster.Connect(t.Context(), opts)
	require.NoError(t, err)
	client := jobsubmit.NewClient(connection)
	submit := func(n int) {
		var group errgroup.Group
		group.SetLimit(32)
		for range n {
			group.Go(func() error {
				running, err := client.Submit(t.Context(), tr.job)
				if err != nil {
					return err
				}
				return running.Kill(t.Context())
			})
		}
		require.NoError(t, group.Wait())
	}

	submit(100)
	heap := liveHeap()
	submit(400)
	growth := liveHeap() - heap
	t.Logf("the heap grew by %d bytes over 400 submissions", growth)
	assert.Less(t, growth, int64(400*1024), "a submission keeps less than 1 KiB")
	assert.LessOrEqual(t, open.Load(), int64(3), "one connection each to the NameNode, the ResourceManager and the history server")

	require.NoError(t, connection.Close())
	assert.Zero(t, open.Load())
	goleak.VerifyNone(t, before)
	assert.Len(t, tr.started(), 500)
	assert.Empty(t, tr.staged())
}
