package hdfsinput_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/hadoopconf"
	"github.com/gosubmit/gosubmit/hdfsinput"
	"github.com/gosubmit/gosubmit/splitcompat"
)

func Example() {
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

	job := conf.Clone()
	hdfsinput.SetFormat(job, "CombineTextInputFormat")
	job.Set("mapreduce.input.fileinputformat.split.maxsize", "536870912")
	if err := hdfsinput.AddInputs(job, c.FileSystem(), "/logs/2026/{01,02}/*"); err != nil {
		log.Print(err)
		return
	}
	result, err := hdfsinput.Plan(ctx, c.FileSystem(), job, hdfsinput.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	for split := range result.Splits() {
		fmt.Println(split.Length, "bytes in", len(split.Ranges), "pieces on", split.Hosts)
	}
}

// wholeFiles is the rule of a Java format whose isSplitable returns false.
type wholeFiles struct{}

func (wholeFiles) Splits(ctx context.Context, in *hdfsinput.Input) ([]splitcompat.Split, error) {
	files, err := in.Files(ctx)
	if err != nil {
		return nil, err
	}
	splits := make([]splitcompat.Split, len(files))
	for i, file := range files {
		splits[i].Ranges = []splitcompat.Range{{Path: file.Path, Length: file.Size}}
	}
	return splits, nil
}

func ExampleFormat() {
	opts := hdfsinput.Options{Formats: map[string]hdfsinput.Format{"com.example.WholeFileInputFormat": wholeFiles{}}}
	_ = opts // for Plan; jobsubmit.Job takes the same map
}
