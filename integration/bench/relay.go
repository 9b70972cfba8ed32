//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// A slowNetwork is loopback relays that hold each byte for oneWay, and a new
// connection for the round trip of TCP's handshake.
//
// A client hears the DataNodes' ports from the NameNode, so replies get the
// relays' ports in their place. Requests get the real ones back, which keeps
// the hops between DataNodes short.
type slowNetwork struct {
	listeners []net.Listener
	ports     [][2][]byte // a real port and its relay's, as on the wire
}

// xferPort encodes the field of DatanodeIDProto, and the tag of the next.
func xferPort(addr string) []byte {
	field := protowire.AppendTag(nil, 4, protowire.VarintType)
	field = protowire.AppendVarint(field, uint64(netip.MustParseAddrPort(addr).Port()))
	return protowire.AppendTag(field, 5, protowire.VarintType)
}

func (n *slowNetwork) addDataNode(target string) error {
	host, _, _ := net.SplitHostPort(target)
	relay, err := n.listen(host, target)
	if err != nil {
		return err
	}
	pair := [2][]byte{xferPort(target), xferPort(relay)}
	if len(pair[0]) != len(pair[1]) {
		return fmt.Errorf("the ports of %s and %s differ in length on the wire", target, relay)
	}
	n.ports = append(n.ports, pair)
	return nil
}

// addServer returns the address of a new relay to target.
func (n *slowNetwork) addServer(target string) (string, error) { return n.listen("127.0.0.1", target) }

func (n *slowNetwork) listen(host, target string) (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return "", err
	}
	n.listeners = append(n.listeners, listener)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go n.serve(client, target)
		}
	}()
	return listener.Addr().String(), nil
}

func (n *slowNetwork) serve(client net.Conn, target string) {
	defer client.Close()
	time.Sleep(2 * oneWay)
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go n.pass(server, client, 1, 0)
	n.pass(client, server, 0, 1)
}

// pass copies with a delay, turning one side's ports into the other's.
func (n *slowNetwork) pass(dst io.WriteCloser, src io.Reader, from, to int) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 4096)
	go func() {
		defer close(pieces)
		buffer := make([]byte, 1<<20)
		for first := true; ; first = false {
			size, err := src.Read(buffer)
			if err != nil {
				return
			}
			data := bytes.Clone(buffer[:size])
			for _, pair := range n.ports {
				if from == 0 || first { // A file's bytes follow the request.
					data = bytes.ReplaceAll(data, pair[from], pair[to])
				}
			}
			pieces <- piece{data, time.Now().Add(oneWay)}
		}
	}()
	defer dst.Close()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		_, _ = dst.Write(p.data) // The other direction notices a lost peer.
	}
}

func (n *slowNetwork) close() {
	for _, listener := range n.listeners {
		listener.Close()
	}
}
