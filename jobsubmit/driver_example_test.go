package jobsubmit_test

import (
	"context"
	"log"
	"os"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/jobsubmit"
)

func ExampleDriver() {
	ctx := context.Background()
	connection, err := cluster.Connect(ctx, cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	launcher, err := jobsubmit.NewClient(connection).Submit(ctx, jobsubmit.Job{
		Jar:     "hadoop-mapreduce-examples.jar",
		Program: jobsubmit.Driver{Args: []string{"wordcount", "books", "counts"}},
	})
	if err != nil {
		log.Print(err)
		return
	}
	result, err := launcher.WaitDriver(ctx, os.Stdout, os.Stderr)
	if err != nil {
		log.Print(err)
		return
	}
	log.Print("the driver exited with status ", result.ExitStatus)
}
