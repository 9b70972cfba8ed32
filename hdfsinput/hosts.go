package hdfsinput

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/gosubmit/gosubmit/cluster"
)

// A hostRule picks the hosts for a range of a file.
type hostRule func(l *locator, start, length int64) []string

// A locator serves the splits of one file. Those in one block share a host list.
type locator struct {
	blocks []cluster.Block
	index  int // of the block whose hosts are remembered
	hosts  []string
}

// blockAt returns the index of the block that holds offset, or len(blocks).
func (l *locator) blockAt(offset int64) int {
	return sort.Search(len(l.blocks), func(i int) bool { return l.blocks[i].Offset+l.blocks[i].Length > offset })
}

func (l *locator) hostsOf(index int) []string {
	if index == len(l.blocks) {
		return nil
	}
	if l.hosts == nil || l.index != index {
		l.index, l.hosts = index, hostNames(l.blocks[index].Replicas)
	}
	return l.hosts
}

func hostNames(replicas []*cluster.DataNode) []string {
	hosts := make([]string, len(replicas))
	for i, node := range replicas {
		hosts[i] = node.Host
	}
	return hosts
}

// hostsOfFirstBlock is the new API's rule.
func hostsOfFirstBlock(l *locator, start, _ int64) []string { return l.hostsOf(l.blockAt(start)) }

// hostsByRackWeight is the old API's rule. A split that spans blocks gets as
// many hosts as its last block has replicas: first from the racks that hold most
// of its bytes, and within a rack the nodes that do. Hadoop names them by IP
// address here, and leaves ties to chance; these go to the one met first.
func hostsByRackWeight(l *locator, start, length int64) []string {
	first, end := l.blockAt(start), start+length
	last := min(l.blockAt(end-1), len(l.blocks)-1)
	if last <= first {
		return l.hostsOf(first)
	}
	var racks shares
	for i, block := range l.blocks[first : last+1] {
		bytes := min(block.Offset+block.Length, end) - max(block.Offset, start)
		for _, node := range block.Replicas {
			racks.credit(node.Rack, i, bytes).members.credit(node.Addr, i, bytes)
		}
	}
	var hosts []string
	for _, rack := range racks.largestFirst() {
		for _, node := range rack.members.largestFirst() {
			hosts = append(hosts, withoutPort(node.name))
		}
	}
	return hosts[:min(len(hosts), len(l.blocks[last].Replicas))]
}

func withoutPort(addr string) string {
	if colon := strings.LastIndexByte(addr, ':'); colon >= 0 {
		return strings.Trim(addr[:colon], "[]")
	}
	return addr
}

// A share is how much of a split a rack or a node holds.
type share struct {
	name      string
	bytes     int64
	lastBlock int    // so that two replicas of a block in one rack count once
	members   shares // the nodes of a rack
}

type shares []*share

func (s *shares) credit(name string, block int, bytes int64) *share {
	i := slices.IndexFunc(*s, func(held *share) bool { return held.name == name })
	if i < 0 {
		i, *s = len(*s), append(*s, &share{name: name, lastBlock: -1})
	}
	held := (*s)[i]
	if held.lastBlock != block {
		held.lastBlock, held.bytes = block, held.bytes+bytes
	}
	return held
}

func (s shares) largestFirst() shares {
	slices.SortStableFunc(s, func(a, b *share) int { return cmp.Compare(b.bytes, a.bytes) })
	return s
}
