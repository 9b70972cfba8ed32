package splits

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/hdfsinput"
	"github.com/gosubmit/gosubmit/splitcompat"
)

// files holds the bytes of job.split and job.splitmetainfo.
type files struct{ split, meta string }

func readFiles(t *testing.T, dir string) files {
	split, err := os.ReadFile(filepath.Join(dir, splitcompat.SplitFile))
	require.NoError(t, err)
	meta, err := os.ReadFile(filepath.Join(dir, splitcompat.MetaFile))
	require.NoError(t, err)
	return files{string(split), string(meta)}
}

func (f files) decode(t *testing.T) (splits []splitcompat.Split) {
	for split, err := range splitcompat.Read(strings.NewReader(f.split), strings.NewReader(f.meta), splitcompat.ReadOptions{}) {
		require.NoError(t, err)
		splits = append(splits, split)
	}
	return splits
}

func (f files) entries(t *testing.T) []splitcompat.Meta {
	entries := []splitcompat.Meta{}
	for entry, err := range splitcompat.ReadMeta(strings.NewReader(f.meta), splitcompat.ReadOptions{}) {
		require.NoError(t, err)
		entries = append(entries, entry)
	}
	return entries
}

func (f files) rewritten(t *testing.T) files {
	var split, meta strings.Builder
	splits := f.decode(t)
	require.NoError(t, splitcompat.Write(&split, &meta, len(splits), slices.Values(splits)))
	return files{split.String(), meta.String()}
}

// checkCoverage proves that combined splits keep to the size limit, and that the
// ranges of each file join up from its start to its end. It returns how many
// times over they do, which is once for each input that names the file.
func checkCoverage(t *testing.T, fsys hdfsinput.FileSystem, sc splitCase, splits []splitcompat.Split) map[string]int {
	limit, _ := strconv.ParseInt(sc.Settings[keyMaxSize], 10, 64) // zero if not set
	steps := map[string]map[int64]int{}                           // by file: where the number of readers changes
	times := map[string]int{}
	for _, split := range splits {
		if last := split.Ranges[len(split.Ranges)-1]; limit > 0 {
			require.Less(t, split.Length-last.Length, limit, "a split closes once it is full")
		}
		for _, r := range split.Ranges {
			if steps[r.Path] == nil {
				steps[r.Path] = map[int64]int{}
			}
			steps[r.Path][r.Start]++
			steps[r.Path][r.Start+r.Length]--
			if r.Start == 0 {
				times[r.Path]++
			}
		}
	}
	for path, changes := range steps {
		file, err := fsys.StatLocated(t.Context(), path)
		require.NoError(t, err)
		maps.DeleteFunc(changes, func(_ int64, change int) bool { return change == 0 })
		if offsets := slices.Sorted(maps.Keys(changes)); file.Size > 0 {
			require.Len(t, offsets, 2, "%s has a gap or an overlap: %v", path, changes)
			require.Zero(t, offsets[0], path)
			// In a snapshot, a block that has grown since reaches past the file's end.
			require.GreaterOrEqual(t, offsets[1], file.Size, path)
		}
	}
	return times
}

// checkCombinedHosts demands that a combined split names a node that holds some of its bytes.
func checkCombinedHosts(t *testing.T, fsys hdfsinput.FileSystem, splits []splitcompat.Split) {
	blocks := map[string][]cluster.Block{}
	for _, split := range splits {
		var holders []string
		for _, r := range split.Ranges {
			if _, known := blocks[r.Path]; !known {
				file, err := fsys.StatLocated(t.Context(), r.Path)
				require.NoError(t, err)
				blocks[r.Path] = file.Blocks
			}
			for _, block := range blocks[r.Path] {
				if block.Offset < r.Start+r.Length && r.Start < block.Offset+block.Length {
					for _, node := range block.Replicas {
						holders = append(holders, node.Host)
					}
				}
			}
		}
		if len(holders) > 0 {
			holds := func(host string) bool { return slices.Contains(holders, host) }
			require.True(t, slices.ContainsFunc(split.Hosts, holds), "hosts %v of %v", split.Hosts, split.Ranges)
		}
	}
}

// checkRackWeighting accepts any hosts that the old API could give a split over
// several blocks, however its ties fall: rack after rack, and in a rack node
// after node, none holding less of the split than one that is passed over.
func checkRackWeighting(t *testing.T, fsys hdfsinput.FileSystem, split splitcompat.Split) {
	r := split.Ranges[0]
	file, err := fsys.StatLocated(t.Context(), r.Path)
	require.NoError(t, err)
	rackBytes, nodeBytes, rackOf := map[string]int64{}, map[string]map[string]int64{}, map[string]string{}
	for _, block := range file.Blocks {
		bytes := min(block.Offset+block.Length, r.Start+r.Length) - max(block.Offset, r.Start)
		if bytes <= 0 {
			continue
		}
		counted := map[string]bool{}
		for _, node := range block.Replicas {
			ip, _, _ := strings.Cut(node.Addr, ":")
			if nodeBytes[node.Rack] == nil {
				nodeBytes[node.Rack] = map[string]int64{}
			}
			if !counted[node.Rack] {
				rackBytes[node.Rack] += bytes
			}
			nodeBytes[node.Rack][ip] += bytes
			counted[node.Rack], rackOf[ip] = true, node.Rack
		}
	}
	takeLargest := func(bytes map[string]int64, name string) {
		require.Contains(t, bytes, name, "hosts %v of %v", split.Hosts, r)
		require.Equal(t, slices.Max(slices.Collect(maps.Values(bytes))), bytes[name], "hosts %v of %v", split.Hosts, r)
		delete(bytes, name)
	}
	var rack map[string]int64
	for _, host := range split.Hosts {
		if len(rack) == 0 {
			takeLargest(rackBytes, rackOf[host])
			rack = nodeBytes[rackOf[host]]
		}
		takeLargest(rack, host)
	}
}
