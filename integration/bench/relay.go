//go:build linux

package main

import (
	"bytes"
	"io"
	"math"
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
func xferPort(port uint16) []byte {
	field := protowire.AppendTag(nil, 4, protowire.VarintType)
	field = protowire.AppendVarint(field, uint64(port))
	return protowire.AppendTag(field, 5, protowire.VarintType)
}

// addDataNode takes a free port that is as long on the wire as the real one, so
// that swapping them changes no message's length.
func (n *slowNetwork) addDataNode(target string) (err error) {
	dataNode, err := netip.ParseAddrPort(target)
	if err != nil {
		return err
	}
	highest := uint16(min(1<<(7*protowire.SizeVarint(uint64(dataNode.Port())))-1, math.MaxUint16))
	for port := highest; port > highest-1000; port-- {
		if _, err = n.listen(netip.AddrPortFrom(dataNode.Addr(), port).String(), target); err == nil {
			n.ports = append(n.ports, [2][]byte{xferPort(dataNode.Port()), xferPort(port)})
			return nil
		}
	}
	return err
}

// addServer returns the address of a new relay to target.
func (n *slowNetwork) addServer(target string) (string, error) {
	return n.listen("127.0.0.1:0", target)
}

func (n *slowNetwork) listen(address, target string) (string, error) {
	listener, err := net.Listen("tcp", address)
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
