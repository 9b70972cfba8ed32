package hadoopconf_test

import (
	"fmt"
	"log"

	"github.com/gosubmit/gosubmit/hadoopconf"
)

func Example() {
	conf, err := hadoopconf.Load("testdata/site")
	if err != nil {
		log.Fatal(err)
	}
	conf.Set("mapred.reduce.tasks", "8") // a deprecated name

	fmt.Println(conf.Get("yarn.resourcemanager.address"))
	fmt.Println(conf.Get("mapreduce.job.reduces"))
	// Output:
	// rm.example.com:8032
	// 8
}
