// Package proxy is a loopback TCP proxy that provokes faults in front of real
// daemons. It understands Hadoop's IPC well enough to act on single calls, and
// passes any other protocol through as bytes.
package proxy

import (
	"context"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Proxy stands in front of one address. Its methods are safe for concurrent
// use, also from an Intercept function.
type Proxy struct {
	t      testing.TB
	target string
	addr   string
	tasks  sync.WaitGroup

	mu        sync.Mutex
	listener  net.Listener // nil while it refuses
	closed    bool
	links     map[*link]bool
	accepted  int
	calls     []Call
	intercept func(Call) Action
	stalled   bool
	traffic   [2][]byte // by Direction
	flips     [2]flip
}

// Direction is one way along a connection.
type Direction int

// The two directions.
const (
	ToServer Direction = iota
	ToClient
)

// Start starts a proxy to target, which stops when the test ends.
func Start(t testing.TB, target string) *Proxy {
	t.Helper()
	p := &Proxy{t: t, target: target, addr: "127.0.0.1:0", links: map[*link]bool{}}
	require.NoError(t, p.listen())
	p.addr = p.listener.Addr().String()
	t.Cleanup(p.Close)
	return p
}

// Addr returns the address that clients dial.
func (p *Proxy) Addr() string { return p.addr }

// Dial returns a function for cluster.Options.Dial that leads each proxy's
// target through that proxy. The configuration, and so job.xml and the tokens,
// keep the real addresses. Targets are on loopback, so their ports tell them apart.
func Dial(proxies ...*Proxy) func(ctx context.Context, network, addr string) (net.Conn, error) {
	port := func(addr string) string {
		_, port, _ := net.SplitHostPort(addr)
		return port
	}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		if i := slices.IndexFunc(proxies, func(p *Proxy) bool { return port(p.target) == port(addr) }); i >= 0 {
			addr = proxies[i].addr
		}
		return new(net.Dialer).DialContext(ctx, network, addr)
	}
}

func (p *Proxy) listen() error {
	listener, err := net.Listen("tcp", p.addr)
	if err != nil {
		return err
	}
	p.listener = listener
	p.tasks.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.tasks.Go(func() { p.serve(client) })
		}
	})
	return nil
}

func locked[T any](p *Proxy, read func() T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return read()
}

// Refuse cuts every connection and closes the port, as a crash would.
func (p *Proxy) Refuse() {
	p.mu.Lock()
	if p.listener != nil {
		p.listener.Close()
		p.listener = nil
	}
	p.mu.Unlock()
	p.Cut()
}

// Stall makes the proxy take bytes and pass none on, as a frozen server would.
func (p *Proxy) Stall() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalled = true
}

// Restore ends Refuse and Stall.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stalled { // these connections have lost bytes
		for l := range p.links {
			l.cut()
		}
	}
	if p.stalled = false; p.listener == nil && !p.closed {
		assert.NoError(p.t, p.listen())
	}
}

// Cut closes the connections that are open now.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.cut()
	}
}

// Intercept has decide say what happens to each call from now on. The call
// waits meanwhile, so decide may also fail a daemon over. Nil passes all.
func (p *Proxy) Intercept(decide func(Call) Action) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = decide
}

// FlipBit damages the next IPC frame that goes one way, or the next piece of
// another protocol, in its byte that lies fromEnd bytes before the last.
// Shorter ones pass.
func (p *Proxy) FlipBit(way Direction, fromEnd int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flips[way] = flip{due: true, fromEnd: fromEnd}
}

type flip struct {
	due     bool
	fromEnd int
}

// Calls returns the calls seen so far, those that were not passed on included.
func (p *Proxy) Calls() []Call { return locked(p, func() []Call { return slices.Clone(p.calls) }) }

// Traffic returns the bytes that were passed on one way, over all connections.
func (p *Proxy) Traffic(way Direction) []byte {
	return locked(p, func() []byte { return slices.Clone(p.traffic[way]) })
}

// Open returns the number of connections that are open now.
func (p *Proxy) Open() int { return locked(p, func() int { return len(p.links) }) }

// Accepted returns the number of connections so far.
func (p *Proxy) Accepted() int { return locked(p, func() int { return p.accepted }) }

// Close stops the proxy and waits for its goroutines.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Refuse()
	p.tasks.Wait()
}
