package hdfsinput

import (
	"cmp"
	"slices"
	"unicode/utf16"

	"github.com/gosubmit/gosubmit/splitcompat"
)

// defaultRack stands for no rack in Hadoop. Its nodes are not near each other.
const defaultRack = "/default-rack"

// A place is a node or a rack, with the pieces that have a replica there.
type place struct {
	name   string
	queue  []*piece // may still hold pieces that another place has taken
	hosts  places   // of a rack
	splits int
}

// places is a set of them, which remembers the order of arrival.
type places struct {
	byName map[string]*place
	all    []*place
}

func (s *places) get(name string) *place {
	if s.byName[name] == nil {
		if s.byName == nil {
			s.byName = map[string]*place{}
		}
		s.byName[name] = &place{name: name}
		s.all = append(s.all, s.byName[name])
	}
	return s.byName[name]
}

// inJavaOrder returns the places as a java.util.HashMap of their names would.
// Hadoop visits them so, and the order decides which pieces share a split.
func (s *places) inJavaOrder() []*place {
	buckets := 16
	for len(s.all) > buckets*3/4 {
		buckets *= 2
	}
	bucket := func(p *place) uint32 {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(p.name)) {
			hash = 31*hash + uint32(unit)
		}
		return (hash ^ hash>>16) % uint32(buckets)
	}
	return slices.SortedStableFunc(slices.Values(s.all), func(a, b *place) int { return cmp.Compare(bucket(a), bucket(b)) })
}

// A packer groups pieces into splits: those on one node first, then those in one
// rack, then whatever remains.
type packer struct {
	sizes        combineSizes
	nodes, racks places
	unpacked     int64 // bytes in no split yet
	splits       []*splitcompat.Split
}

func pack(pieces []*piece, sizes combineSizes) []*splitcompat.Split {
	p := &packer{sizes: sizes}
	for _, piece := range pieces {
		p.add(piece)
	}
	p.packNodes()
	p.packRemainder(p.packRacks())
	return p.splits
}

func (p *packer) add(piece *piece) {
	p.unpacked += piece.Length
	enqueue := func(at *place) { at.queue = append(at.queue, piece) }
	if len(piece.replicas) == 0 {
		enqueue(p.racks.get(defaultRack))
	}
	for _, replica := range piece.replicas {
		rack := p.racks.get(replica.Rack)
		enqueue(rack)
		enqueue(p.nodes.get(replica.Host))
		if rack.name != defaultRack {
			rack.hosts.get(replica.Host)
		}
	}
}

// packNodes gives each node one full split a round, which spreads the maps.
func (p *packer) packNodes() {
	for active := p.nodes.inJavaOrder(); len(active) > 0; {
		active = slices.DeleteFunc(active, func(node *place) bool {
			group, size, full := p.take(node)
			if full || len(group) > 0 && node.splits == 0 && reaches(size, p.sizes.perNode) {
				node.splits++
				p.close(group, size, []string{node.name})
				return !full
			}
			for _, piece := range group {
				piece.taken = false // too little for this node, so another may have it
			}
			return true
		})
		if p.unpacked == 0 {
			return
		}
	}
}

// packRacks does the same for racks, and returns the pieces that are left over.
func (p *packer) packRacks() (remainder []*piece) {
	for active := p.racks.inJavaOrder(); len(active) > 0; {
		active = slices.DeleteFunc(active, func(rack *place) bool {
			group, size, full := p.take(rack)
			if full || len(group) > 0 && reaches(size, p.sizes.perRack) {
				p.close(group, size, p.hostsOf(rack))
			} else {
				remainder = append(remainder, group...)
			}
			return !full
		})
	}
	return remainder
}

// packRemainder names, for each split, the hosts of every rack that it touches.
func (p *packer) packRemainder(pieces []*piece) {
	for _, piece := range pieces {
		piece.taken = false
	}
	for rest := (&place{queue: pieces}); len(rest.queue) > 0; {
		group, size, _ := p.take(rest)
		var touched places
		for _, piece := range group {
			for _, replica := range piece.replicas {
				touched.get(replica.Rack)
			}
		}
		p.close(group, size, p.hostsOf(touched.inJavaOrder()...))
	}
}

// take removes free pieces from a place until they fill a split or run out.
func (p *packer) take(from *place) (group []*piece, size int64, full bool) {
	for len(from.queue) > 0 && !full {
		next := from.queue[0]
		from.queue = from.queue[1:]
		if !next.taken {
			next.taken = true
			group, size = append(group, next), size+next.Length
			full = reaches(size, p.sizes.max)
		}
	}
	return group, size, full
}

func reaches(size, setting int64) bool { return setting != 0 && size >= setting }

func (p *packer) hostsOf(racks ...*place) []string {
	var hosts places
	for _, rack := range racks {
		for _, host := range p.racks.get(rack.name).hosts.inJavaOrder() {
			hosts.get(host.name)
		}
	}
	var names []string
	for _, host := range hosts.inJavaOrder() {
		names = append(names, host.name)
	}
	return names
}

func (p *packer) close(group []*piece, size int64, hosts []string) {
	split := &splitcompat.Split{Length: size, Hosts: hosts, Ranges: make([]splitcompat.Range, len(group))}
	for i, piece := range group {
		split.Ranges[i] = piece.Range
	}
	p.unpacked -= size
	p.splits = append(p.splits, split)
}
