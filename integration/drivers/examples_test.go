package drivers

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestWordCountOfHadoopsExamples(t *testing.T) {
	s := newSite(t, "to be or not to be\n")
	command := []string{"--json", "--key", s.dir, harness.Hadoop(t).ExamplesJar(), "wordcount", uber, s.dir + "/in", s.dir + "/out"}
	run := s.jar(command...).MustRun()
	assert.Equal(t, "be\t2\nnot\t1\nor\t1\nto\t2\n", s.ReadOutput(t, s.dir+"/out"))
	assert.Regexp(t, `(?m)^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} INFO mapreduce.Job: Job job_\w+ completed successfully$`, run.Stderr)
	assert.NotContains(t, run.Stderr, " WARN gosubmit")

	var result struct {
		JobID    string `json:"job_id"`
		State    string
		Counters map[string]map[string]int64
	}
	require.NoError(t, json.Unmarshal([]byte(run.Stdout), &result))
	assert.Equal(t, "SUCCEEDED", result.State)
	assert.EqualValues(t, 4, result.Counters["org.apache.hadoop.mapreduce.TaskCounter"]["REDUCE_OUTPUT_RECORDS"])
	assert.True(t, s.status(s.attach(result.JobID)).Uber, "the launcher takes one container")

	// A second run of the driver would fail on the output directory.
	again := s.jar(command...).MustRun()
	assert.Contains(t, again.Stdout, result.JobID)
	assert.Contains(t, again.Stderr, "completed successfully")
}

func TestDriverOfTheJavaExample(t *testing.T) {
	s := newSite(t, "The whale and the sea\n")
	s.Put(t, s.dir+"/words.txt", "the\nand\n")
	jar := harness.Jar(t, harness.CompileJava(t, "../../examples/java-wordcount/src/main/java/example/*.java"))
	run := s.jar(jar, "example.Driver", uber, s.dir+"/words.txt", s.dir+"/in", s.dir+"/out").MustRun()
	assert.Equal(t, "Skipped 3 stop words.\n", run.Stdout)
	assert.Equal(t, "sea\t1\nwhale\t1\n", s.ReadOutput(t, s.dir+"/out"))
}
