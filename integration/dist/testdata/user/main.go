// A program in a module of its own. Usage: user INPUT OUTPUT
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/jobsubmit"
)

func main() {
	ctx := context.Background()
	hadoop, err := cluster.Connect(ctx, cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	running, err := jobsubmit.NewClient(hadoop).Submit(ctx, jobsubmit.Job{
		Inputs:   []string{os.Args[1]},
		Output:   os.Args[2],
		Program:  jobsubmit.Streaming{Mapper: "grep -vxFf stop.txt", Reducer: "uniq -c"},
		Cache:    cache.Set{Files: []cache.Entry{{Path: "stop.txt"}}},
		Settings: map[string]string{"mapreduce.job.maps": "1"},
	})
	if err != nil {
		log.Fatal(err)
	}
	status, err := running.Wait(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status.State)
}
