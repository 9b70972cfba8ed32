package splits

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

// records returns distinct lines, which hardly compress.
func records(name string, count int) []string {
	noise := rand.New(rand.NewPCG(1, uint64(count)))
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("%s-%d-%x", name, i, noise.Uint64())
	}
	return lines
}

func TestRealJobsSeeEachRecordOnce(t *testing.T) {
	t.Parallel()
	type input struct {
		kind, name string
		blockSize  int64
		records    int
	}
	jobs := []struct {
		name   string
		inputs []input
		args   []string
		maps   int
	}{{
		// Blocks end in mid-line, and the names are those that a URI would spoil.
		name: "combine",
		inputs: []input{
			{"file", "a b", 512, 150}, {"file", "100%25", 512, 1}, {"file", "#x,{y}", 1024, 100},
			{"file", "é日本😀[*]", 512, 30}, {"file", "empty", 512, 0}, {"bzip2", "z.bz2", 512, 20},
		},
		args: []string{"-inputformat", "org.apache.hadoop.mapred.lib.CombineTextInputFormat",
			"-D", keyMaxSize + "=4000", "-D", "stream.map.input.ignoreKey=true"},
		maps: 2,
	}, {
		name:   "nline",
		inputs: []input{{"file", "lines", 512, 130}},
		args: []string{"-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat",
			"-D", "mapreduce.input.lineinputformat.linespermap=50", "-D", "stream.map.input.ignoreKey=true"},
		maps: 3,
	}, {
		// Over 900 kB, so that a second block of bzip2's own starts in the second split.
		name:   "bzip2",
		inputs: []input{{"bzip2", "lines.bz2", 256 << 10, 45_000}},
		maps:   2,
	}, {
		name:   "sequence",
		inputs: []input{{"sequence", "plain.seq", 100 << 10, 3500}, {"sequence", "mapfile/data", 100 << 10, 50}},
		args:   []string{"-inputformat", "SequenceFileAsTextInputFormat"},
		maps:   3,
	}}

	c := harness.Shared(t)
	dir, want := c.Dir(t), map[string][]string{}
	var steps []step
	for _, job := range jobs {
		for i, in := range job.inputs {
			lines := records(fmt.Sprint("r", i), in.records)
			want[job.name] = append(want[job.name], lines...)
			steps = append(steps, step{Kind: in.kind, Path: path.Join(dir, job.name, in.name),
				Data: []byte(strings.Join(lines, "\n")), BlockSize: in.blockSize, Replication: 3})
		}
	}
	startOracle(t, c).build(t, steps...)

	for _, job := range jobs {
		t.Run(job.name, func(t *testing.T) {
			t.Parallel()
			out := path.Join(dir, job.name+"-out")
			// On a busy machine, speculation would launch more maps than there are splits.
			args := []string{"streaming", "--json", "-D", "mapreduce.map.speculative=false",
				"-input", path.Join(dir, job.name), "-output", out, "-mapper", "cut -f1", "-reducer", "NONE"}
			var result struct{ Counters map[string]map[string]int }
			require.NoError(t, json.Unmarshal([]byte(c.Gosubmit(t, append(args, job.args...)...).MustRun().Stdout), &result))

			got := strings.Fields(c.ReadOutput(t, out))
			assert.True(t, slices.Equal(slices.Sorted(slices.Values(want[job.name])), slices.Sorted(slices.Values(got))),
				"%d records went in, and %d came out", len(want[job.name]), len(got))
			assert.Equal(t, job.maps, result.Counters["org.apache.hadoop.mapreduce.JobCounter"]["TOTAL_LAUNCHED_MAPS"])
			assert.NotEmpty(t, c.Read(t, out+"/part-00001"), "the records were shared out")
		})
	}
}
