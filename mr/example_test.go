package mr_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/jobsubmit"
	"github.com/gosubmit/gosubmit/mr"
)

// byLength lists the words of each length, the shortest first.
var byLength = mr.Job[int, string]{
	Map: func(_ *mr.Task, lines iter.Seq[string], emit func(int, string)) error {
		for line := range lines {
			for word := range strings.FieldsSeq(line) {
				emit(len(word), word)
			}
		}
		return nil
	},
	Reduce: func(t *mr.Task, groups iter.Seq2[int, iter.Seq[string]], write func(key, value string)) error {
		for length, words := range groups {
			t.Counter("Words", "lengths").Add(1)
			write(strconv.Itoa(length), strings.Join(slices.Compact(slices.Sorted(words)), " "))
		}
		return nil
	},
}

func ExampleMain() {
	mr.Main(byLength)
}

// A job's functions are tested by calling them.
func ExampleJob() {
	var task mr.Task
	groups := maps.All(map[int]iter.Seq[string]{3: slices.Values([]string{"hat", "cat", "hat"})})
	err := byLength.Reduce(&task, groups, func(key, value string) { fmt.Println(key, value) })
	fmt.Println(task.Counter("Words", "lengths").Load(), err)
	// Output:
	// 3 cat hat
	// 1 <nil>
}

func ExampleRunner() {
	mr.Serve(byLength)

	ctx := context.Background()
	hadoop, err := cluster.Connect(ctx, cluster.Options{}) // from HADOOP_CONF_DIR
	if err != nil {
		log.Fatal(err)
	}
	defer hadoop.Close()

	runner := mr.Runner{Cluster: hadoop}
	status, err := runner.Run(ctx, byLength, jobsubmit.Job{Inputs: []string{"books"}, Output: "lengths"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(status.Counters.Value("Words", "lengths"))
}
