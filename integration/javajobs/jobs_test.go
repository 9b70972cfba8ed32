package javajobs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

const (
	example     = "../../examples/java-wordcount/"
	taskCounter = "org.apache.hadoop.mapreduce.TaskCounter"
	jobCounter  = "org.apache.hadoop.mapreduce.JobCounter"
)

// compiled returns the directory with the classes of the example and of testdata.
func compiled(t *testing.T) string {
	return harness.CompileJava(t, example+"src/main/java/example/*.java", "testdata/*.java")
}

// jarOf packs the named top-level packages.
func jarOf(t *testing.T, packages ...string) string {
	dir := t.TempDir()
	for _, name := range packages {
		require.NoError(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(compiled(t), name))))
	}
	return harness.Jar(t, dir)
}

func countersOf(t *testing.T, run harness.Result) map[string]map[string]int64 {
	var result struct{ Counters map[string]map[string]int64 }
	require.NoError(t, json.Unmarshal([]byte(run.Stdout), &result))
	return result.Counters
}

func TestExampleInTheNewAPIWithCombinedInput(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	for i, text := range []string{"The cat and the hat\n", "A cat is on it\n", "", "Über cat\n"} {
		c.Put(t, fmt.Sprintf("%s/in/%d.txt", dir, i), text)
	}
	counters := countersOf(t, c.Gosubmit(t, "run", "--json", "--jar", jarOf(t, "example"), "-files", example+"stop.txt",
		"--mapper", "example.WordCount.Tokenizer", "--combiner", "example.WordCount.Sum", "--reducer", "example.WordCount$Sum",
		"--input-format", "CombineTextInputFormat", "--input", dir+"/in", "--output", dir+"/out").MustRun())

	assert.Equal(t, "cat\t3\nhat\t1\nüber\t1\n", c.Read(t, dir+"/out/part-r-00000"))
	assert.EqualValues(t, 1, counters[jobCounter]["TOTAL_LAUNCHED_MAPS"])
	assert.EqualValues(t, 7, counters["WordCount"]["STOP_WORDS"])
	assert.EqualValues(t, 3, counters[taskCounter]["COMBINE_OUTPUT_RECORDS"])
}

// The jar and the list lie in HDFS, and the list is named by the old key.
func TestExampleInTheOldAPIWithOldKeys(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	jar, err := os.ReadFile(jarOf(t, "example"))
	require.NoError(t, err)
	c.Put(t, dir+"/wordcount.jar", string(jar))
	c.Put(t, dir+"/english.txt", "the\n")
	c.Put(t, dir+"/in", "The cat and the cat\n")
	counters := countersOf(t, c.Gosubmit(t, "run", "--json", "--jar", "hdfs://"+dir+"/wordcount.jar",
		"-D", "mapred.cache.files="+dir+"/english.txt#stop.txt", "-D", "mapred.map.tasks=1",
		"--mapper", "OldWordCount.Tokenizer", "--combiner", "OldWordCount.Sum", "--reducer", "OldWordCount.Sum",
		"--input", dir+"/in", "--output", dir+"/out").MustRun())

	assert.Equal(t, "and\t1\ncat\t2\n", c.Read(t, dir+"/out/part-00000"))
	assert.EqualValues(t, 2, counters["WordCount"]["STOP_WORDS"])
	assert.EqualValues(t, 2, counters[taskCounter]["COMBINE_OUTPUT_RECORDS"])
}

// The job has maps alone, and an input format of its own that inherits its splits.
func TestJobFile(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in", "one\ntwo\nthree\n")
	xml := "<configuration>"
	for key, value := range map[string]string{
		"mapred.jar": jarOf(t, "acme"), "mapred.mapper.class": "acme.Old.Upper", "mapred.reduce.tasks": "0",
		"mapred.input.format.class": "acme.Old$Batches", "mapred.line.input.format.linespermap": "2",
		"mapred.input.dir": dir + "/in", "mapred.output.dir": dir + "/out", "mapreduce.job.ubertask.enable": "true",
	} {
		xml += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, value)
	}
	file := filepath.Join(t.TempDir(), "job.xml")
	require.NoError(t, os.WriteFile(file, []byte(xml+"</configuration>"), 0o644))

	created := c.Gosubmit(t, "job", "-submit", file).MustRun().Stdout
	match := regexp.MustCompile(`^Created job (job_\d+_\d+)\n$`).FindStringSubmatch(created)
	require.NotNil(t, match, created)
	c.Gosubmit(t, "job", "wait", match[1]).MustRun()
	assert.ElementsMatch(t, []string{"ONE\t0\nTWO\t4\n", "THREE\t8\n"},
		[]string{c.Read(t, dir+"/out/part-00000"), c.Read(t, dir+"/out/part-00001")})
}
