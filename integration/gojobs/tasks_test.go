package gojobs_test

import (
	"fmt"
	"io"
	"iter"
	"math"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/jobsubmit"
	"github.com/gosubmit/gosubmit/mr"
)

type probeKey struct {
	Number int
	Bytes  string
}

// sortedKeys are in the order in which a reduce must get them.
var sortedKeys = []probeKey{
	{math.MinInt64, ""}, {-300, ""}, {-2, ""}, {0, ""}, {0, "\x00"}, {0, "\x00\x00"}, {0, "\t"}, {0, "\n"},
	{0, "a\r\nb"}, {0, "\xff\xfe"}, {9, ""}, {10, ""}, {1 << 40, ""},
}

// probe sends every key to reduce 1, and leaves reduce 0 with nothing.
var probe = mr.Job[probeKey, []byte]{
	Name: "probe & ${user.name}",
	Map: func(t *mr.Task, lines iter.Seq[string], emit func(probeKey, []byte)) error {
		linked, err := os.ReadFile("linked")
		if err != nil {
			return err
		}
		for _, key := range slices.Backward(sortedKeys) {
			emit(key, []byte(key.Bytes))
		}
		seen := fmt.Sprintln(path.Base(t.InputFile), slices.Collect(lines), string(linked), t.Config.Get("probe.greeting"))
		emit(probeKey{Number: math.MaxInt64}, []byte(seen))
		t.Counter("Probe", "both phases").Add(1 << 40)
		return nil
	},
	Partition: func(_ probeKey, reduces int) int { return reduces - 1 },
	Reduce: func(t *mr.Task, groups iter.Seq2[probeKey, iter.Seq[[]byte]], write func(key, value string)) error {
		t.Counter("Probe", "both phases").Add(-1)
		for key, values := range groups {
			write(fmt.Sprintf("%d %q", key.Number, key.Bytes), fmt.Sprintf("%q", slices.Collect(values)))
		}
		write("end of reduce "+t.Config.Get("mapreduce.task.partition"), "")
		return nil
	},
}

func TestWhatATaskSeesAndSends(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in/a b.txt", "one\r\ntwo")
	runner := mr.Runner{Cluster: c.Connect(t)}
	status, err := runner.Run(t.Context(), probe, jobsubmit.Job{
		Inputs: []string{dir + "/in"}, Output: dir + "/out",
		Cache: cache.Set{Files: []cache.Entry{{Path: "data", Link: "linked", Data: []byte("cached")}}},
		Settings: map[string]string{
			"mapreduce.job.maps": "1", "mapreduce.job.reduces": "2", "probe.greeting": "hello-${probe.whom}", "probe.whom": "tasks",
			// A file that a setting names must not take the program's place.
			"mapreduce.job.cache.files": dir + "/in#other",
		},
	})
	require.NoError(t, err)

	var want strings.Builder
	for _, key := range sortedKeys {
		fmt.Fprintf(&want, "%d %q\t[%[2]q]\n", key.Number, key.Bytes)
	}
	want.WriteString(`9223372036854775807 ""` + "\t" + `["a b.txt [one two] cached hello-tasks\n"]` + "\nend of reduce 1\n")
	assert.Empty(t, c.Read(t, dir+"/out/part-00000"))
	assert.Equal(t, want.String(), c.Read(t, dir+"/out/part-00001"))
	count, _ := status.Counters.Value("Probe", "both phases")
	assert.EqualValues(t, 1<<40-1, count)
}

// silent has maps alone, and says nothing for longer than a task may.
var silent = mr.Job[int, float64]{
	Name: "silent",
	Map: func(t *mr.Task, _ iter.Seq[string], emit func(int, float64)) error {
		t.SetStatus("thinking")
		limit, err := t.Config.Duration("mapreduce.task.timeout", 0, time.Millisecond)
		time.Sleep(limit + 5*time.Second)
		emit(42, 0.5)
		return err
	},
}

func TestSilentWorkDoesNotTimeOut(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in/a", "never read\n")
	runner := mr.Runner{Cluster: c.Connect(t)}
	// The limit covers the JVM's start too, which on a busy machine takes a longer one.
	var status *jobsubmit.Status
	var err error
	var output string
	for _, limit := range []string{"8000", "40000", "120000"} {
		output = dir + "/out-" + limit
		status, err = runner.Run(t.Context(), silent, jobsubmit.Job{
			Inputs: []string{dir + "/in"}, Output: output,
			Settings: map[string]string{
				"mapreduce.job.maps": "1", "mapreduce.map.maxattempts": "1", "mapreduce.task.timeout": limit,
				"mapreduce.task.timeout.check-interval-ms": "500", "mapreduce.task.progress-report.interval": "1000",
			},
		})
		if err == nil {
			break
		}
		t.Log(err)
	}
	require.NoError(t, err)
	assert.Equal(t, "42\t0.5\n", c.ReadOutput(t, output))

	attempts := fmt.Sprintf("http://%s/ws/v1/history/mapreduce/jobs/%s/tasks/%s_m_000000/attempts",
		c.Config(t).Get("mapreduce.jobhistory.webapp.address"), status.ID, strings.Replace(status.ID.String(), "job", "task", 1))
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		response, err := http.Get(attempts)
		require.NoError(t, err)
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		assert.Contains(t, string(page), "thinking", "the task's status")
	}, 2*time.Minute, 200*time.Millisecond)
}
