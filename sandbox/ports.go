package sandbox

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
)

// Ports come in blocks from below the range that the system hands to outgoing
// connections, so none is taken while a daemon starts or is down.
const (
	firstPort  = 10240
	blockSize  = 100
	blockCount = 220
)

// A portBlock is a run of free ports. Listening on the first keeps other
// sandboxes away until the daemons have bound the rest.
type portBlock struct {
	claim net.Listener
	last  int
}

func claimPorts() (*portBlock, error) {
	for _, block := range rand.Perm(blockCount) {
		base := firstPort + block*blockSize
		claim, err := listen(base)
		if err != nil {
			continue
		}
		if allFree(base+1, base+blockSize) {
			return &portBlock{claim: claim, last: base}, nil
		}
		claim.Close()
	}
	return nil, errors.New("found no run of free ports on 127.0.0.1")
}

func (b *portBlock) next() int {
	b.last++
	return b.last
}

func (b *portBlock) nextAddress() string { return fmt.Sprintf("localhost:%d", b.next()) }

func allFree(from, to int) bool {
	for port := from; port < to; port++ {
		probe, err := listen(port)
		if err != nil {
			return false
		}
		probe.Close()
	}
	return true
}

func listen(port int) (net.Listener, error) {
	return net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
}
