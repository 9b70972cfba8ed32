package hdfsinput

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/splitcompat"
)

func TestTheLastSplitMayBeATenthLonger(t *testing.T) {
	fsys := newFS(map[string]int64{"/d/at.bz2": 11264, "/d/over.bz2": 11265, "/d/empty": 0, "/d/tie": 10240})
	o := job{input: "/d", settings: []string{newAPI}}.plan(t, fsys)
	assert.Equal(t, []string{"/d/at.bz2:0+11264", "/d/over.bz2:0+10240", "/d/tie:0+10240", "/d/over.bz2:10240+1025", "/d/empty:0+0"}, o.ranges())
	assert.Equal(t, []string{"n0 n1", "n0 n1", "n0 n1", "n1 n2", ""}, o.hosts())
	assert.Empty(t, o.warnings)
}

func TestEachAPIHasItsOwnSizeRule(t *testing.T) {
	fsys := emptyFiles()
	fsys.put("/big", cluster.FileInfo{Size: 32 << 20, BlockSize: 128 << 20})
	fsys.put("/small", cluster.FileInfo{Size: 100, BlockSize: 128 << 20})
	for _, c := range []struct {
		job
		splits  int
		ignored string
	}{
		{job{input: "/big"}, 2, ""},
		{job{input: "/big", settings: []string{"mapred.map.tasks=12"}}, 12, ""},
		{job{input: "/big", settings: []string{keyMaps + "=12", keyMinSize + "=8388608"}}, 4, ""},
		{job{input: "/big", settings: []string{keyMaps + "=0"}}, 1, ""},
		{job{input: "/big", settings: []string{keyMaps + "=12", newAPI}}, 1, keyMaps + " has no effect on TextInputFormat in Hadoop's new API, whose splits follow " + keyMaxSize},
		{job{input: "/small", settings: []string{keyMaxSize + "=1", newAPI}}, 100, ""},
		{job{input: "/small", settings: []string{keyMaxSize + "=1"}}, 2, keyMaxSize + " has no effect on TextInputFormat in Hadoop's old API, whose splits follow " + keyMaps},
	} {
		o := c.plan(t, fsys)
		assert.Equal(t, c.splits, o.NumSplits(), c.settings)
		if c.ignored == "" {
			assert.Empty(t, o.warnings, c.settings)
		} else {
			o.requireWarning(t, c.ignored)
		}
	}
	twelve := job{input: "/big", settings: []string{keyMaps + "=12"}}.plan(t, fsys).ranges()
	assert.Equal(t, []string{"/big:30758222+2796210", "/big:0+2796202"}, twelve[:2])
}

func TestSettingsThatAreNoNumberAreNamed(t *testing.T) {
	for _, setting := range []string{keyMinSize + "=128m", keyMaps + "=-1", keyMaxHosts + "=-1"} {
		_, err := job{input: "/a", settings: []string{setting}}.try(t, emptyFiles("/a"))
		key, _, _ := strings.Cut(setting, "=")
		assert.ErrorContains(t, err, key)
	}
}

func TestCodecsDecideWhatIsCut(t *testing.T) {
	const lzo, unknown = keyCodecs + "=com.hadoop.compression.lzo.LzopCodec", keyCodecs + "=com.example.SecretCodec"
	for _, c := range []struct {
		file, format, setting string
		splits                int
		warning               string
	}{
		{"/a.GZ", "", "", 1, "one map must read all 30720 bytes"},
		{"/a.bz2", "", "", 3, ""},
		{"/a.bz2", "FixedLengthInputFormat", keyRecordLength + "=8", 1, "one map must read"},
		{"/a", "FixedLengthInputFormat", "", 3, keyRecordLength},
		{"/a.gz", "AutoInputFormat", "", 3, "cannot start in the middle"},
		{"/a.gz", "", keyCodecs + "=nl.basjes.hadoop.io.compress.SplittableGzipCodec", 3, ""},
		{"/a.lzo", "", lzo, 1, "one map must read"},
		{"/a.lzo", "", "", 3, "names no codec for it"},
		{"/a.lzo.index", "", lzo, 3, "an LZO index"},
		{"/a.secret", "", unknown, 1, "com.example.SecretCodec"},
		{"/a.secret", "CombineTextInputFormat", unknown, 1, "kept whole"},
		{"/a.txt", "", unknown, 3, ""},
		{"/part-0", "", unknown, 3, ""},
	} {
		t.Run(fmt.Sprint(c.file, c.format, c.setting), func(t *testing.T) {
			j := job{format: c.format, input: c.file, settings: strings.Fields(c.setting)}
			o := j.plan(t, newFS(map[string]int64{c.file: 3 * blockSize}))
			assert.Len(t, strings.Fields(strings.Join(o.ranges(), " ")), c.splits)
			if c.warning == "" {
				assert.Empty(t, o.warnings)
			} else {
				o.requireWarning(t, c.warning)
			}
		})
	}
}

func TestAskingForManyMapsOverGzipIsExplained(t *testing.T) {
	o := job{input: "/d", settings: []string{"mapred.map.tasks=100"}}.plan(t, newFS(map[string]int64{"/d/a.gz": 500, "/d/b.gz": 900}))
	assert.Equal(t, 2, o.NumSplits())
	o.requireWarning(t, "asks for 100 maps and the job gets 2", "/d/b.gz and 1 more")
}

func TestAnEmptyGzipFileIsPlannedWithAWarning(t *testing.T) {
	o := job{input: "/d"}.plan(t, emptyFiles("/d/e.gz", "/d/e.txt"))
	assert.Equal(t, []string{"/d/e.gz:0+0", "/d/e.txt:0+0"}, o.ranges())
	o.requireWarning(t, "/d/e.gz: empty")
}

func TestThousandsOfTinyFilesSuggestCombining(t *testing.T) {
	sizes := map[string]int64{}
	for i := range manyTinyFiles {
		sizes[fmt.Sprint("/d/", i)] = 10
	}
	job{input: "/d"}.plan(t, newFS(sizes)).requireWarning(t, "1000 tiny files", "CombineTextInputFormat")
	assert.Empty(t, job{format: "CombineTextInputFormat", input: "/d"}.plan(t, newFS(sizes)).warnings)
}

func TestSequenceFilesAndMapFiles(t *testing.T) {
	fsys := newFS(map[string]int64{"/d/map/data": 150_000, "/d/map/index": 10, "/d/a.gz": 110_000, "/bad/dir/x": 1})
	o := job{format: "SequenceFileInputFormat", input: "/d"}.plan(t, fsys)
	assert.Equal(t, []string{"/d/a.gz:0+110000", "/d/map/data:0+102400", "/d/map/data:102400+47600"}, o.ranges())
	assert.Empty(t, o.warnings)

	_, err := job{format: "SequenceFileInputFormat", input: "/bad"}.try(t, fsys)
	assert.ErrorContains(t, err, "/bad/dir is a directory, which SequenceFile formats take for a MapFile")
}

func TestOldAPIWeighsRacksThenNodes(t *testing.T) {
	fsys := emptyFiles()
	fsys.put("/a.gz", cluster.FileInfo{Size: 300, BlockSize: 150, Blocks: []cluster.Block{
		{Offset: 0, Length: 150, Replicas: nodes(0, 1)},
		{Offset: 150, Length: 100, Replicas: nodes(2, 4)},
		{Offset: 250, Length: 40, Replicas: nodes(3, 5)},
		{Offset: 290, Length: 10, Replicas: nodes(3, 6, 1)},
	}})
	// Racks hold 160, 150, 140 and 10 bytes, so n3 with 50 loses to n2 with 100.
	assert.Equal(t, []string{"10.0.0.1 10.0.0.0 10.0.0.2"}, job{input: "/a.gz"}.plan(t, fsys).hosts())
	assert.Equal(t, []string{"n0 n1"}, job{input: "/a.gz", settings: []string{newAPI}}.plan(t, fsys).hosts())
}

func TestLongHostListsAreCutWithOneWarning(t *testing.T) {
	o := job{input: "/a", settings: []string{keyMaxHosts + "=1"}}.plan(t, newFS(map[string]int64{"/a": 3 * blockSize}))
	assert.Equal(t, []string{"n0", "n1", "n2"}, o.hosts())
	o.requireWarning(t, keyMaxHosts, "3 of the splits")
}

func TestLimitsAreCheckedToTheByte(t *testing.T) {
	o := job{input: "/a"}.plan(t, newFS(map[string]int64{"/a": 100 * blockSize}))
	var meta strings.Builder
	require.NoError(t, o.WriteFiles(io.Discard, &meta))
	for _, c := range []struct {
		key   string
		value int
		want  error
	}{
		{keyMaxMetaSize, meta.Len(), nil},
		{keyMaxMetaSize, meta.Len() - 1, splitcompat.ErrMetaTooLarge},
		{keyMaxMetaSize, -1, nil},
		{keyMaxMaps, 100, nil},
		{keyMaxMaps, 99, ErrTooManyMaps},
		{keyMaxMaps, 0, ErrTooManyMaps},
	} {
		conf := o.conf.Clone()
		conf.Set(c.key, fmt.Sprint(c.value))
		err := o.CheckLimits(conf)
		if assert.ErrorIs(t, err, c.want, "%s=%d", c.key, c.value); c.want != nil {
			assert.ErrorContains(t, err, c.key)
		}
	}
}

func TestAbsurdPlansAreRefusedWithoutBeingMade(t *testing.T) {
	fsys := emptyFiles()
	fsys.put("/a", cluster.FileInfo{Size: 1 << 50, BlockSize: 1 << 27})
	_, err := job{input: "/a", settings: []string{newAPI, keyMaxSize + "=1"}}.try(t, fsys)
	assert.ErrorIs(t, err, ErrTooManyMaps)

	_, err = job{format: "CombineTextInputFormat", input: "/a", settings: []string{keyMaxSize + "=1"}}.try(t, fsys)
	assert.ErrorContains(t, err, "raise "+keyMaxSize)

	_, err = job{format: "CombineTextInputFormat", input: "/a,/a,/a", settings: []string{keyMaxSize + "=1073741824"}}.try(t, fsys)
	assert.ErrorContains(t, err, "more than 2000000 pieces", "no one file passes the limit")

	o := job{input: "/a", settings: []string{newAPI, keyMaxSize + "=1000000"}}.plan(t, fsys)
	assert.ErrorIs(t, o.CheckLimits(o.conf), splitcompat.ErrMetaTooLarge)
}

func millionSplits() (job, *memFS) {
	return job{input: "/d", settings: []string{newAPI, keyMaxSize + "=32"}},
		newFS(map[string]int64{"/d/a": 8e6, "/d/b": 8e6, "/d/c": 8e6, "/d/d": 8e6})
}

func TestAMillionSplitsAreNotHeldInMemory(t *testing.T) {
	j, fsys := millionSplits()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	o := j.plan(t, fsys)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))

	lengths := map[int64]int{}
	for split := range o.Splits() {
		lengths[split.Length]++
	}
	assert.Equal(t, map[int64]int{32: 1e6}, lengths)
}

func TestSplitsMayBeKept(t *testing.T) {
	splits := slices.Collect(job{input: "/a"}.plan(t, newFS(map[string]int64{"/a": 1000 * blockSize})).Splits())
	require.Len(t, splits, 1000)
	for i, split := range splits {
		require.Equal(t, []splitcompat.Range{{Path: nameNode + "/a", Start: int64(i) * blockSize, Length: blockSize}}, split.Ranges)
	}
}

func BenchmarkMillionSplits(b *testing.B) {
	j, fsys := millionSplits()
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, j.plan(b, fsys).WriteFiles(io.Discard, io.Discard))
	}
}
