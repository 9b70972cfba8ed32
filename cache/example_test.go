package cache_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/hadoopconf"
)

func ExampleParseList() {
	entries, err := cache.ParseList("count.py,lists/english.txt#stop.txt")
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range entries {
		fmt.Printf("%q %q\n", entry.Path, entry.Link)
	}
	// Output:
	// "count.py" ""
	// "lists/english.txt" "stop.txt"
}

// Package jobsubmit takes these steps for the Set in a job's Cache field.
func ExamplePrepare() {
	ctx := context.Background()
	conf, err := hadoopconf.LoadEnvironment()
	if err != nil {
		log.Fatal(err)
	}
	c, err := cluster.Connect(ctx, cluster.Options{Config: conf})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	plan, err := cache.Prepare(ctx, c.FileSystem(), conf, cache.Set{
		Files:    []cache.Entry{{Path: "count.py"}, {Path: "stop.txt", Data: []byte("a\nthe\n")}},
		Archives: []cache.Entry{{Path: "hdfs:///envs/py311.tar.gz", Link: "env"}},
		LibJars:  []cache.Entry{{Path: "lib/*"}},
	}, cache.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	staged, err := plan.Stage(ctx, "/tmp/hadoop-yarn/staging/alice/.staging/job_1_0001", nil)
	if err != nil {
		log.Print(err)
		return
	}
	job := conf.Clone()
	staged.Record(job)
	fmt.Println(job.Get("mapreduce.job.cache.files"))
}
