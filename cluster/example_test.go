package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosubmit/gosubmit/cluster"
)

// List a directory with the hosts of each block, as the user and on the
// cluster that Hadoop's environment variables name.
func Example() {
	ctx := context.Background()
	c, err := cluster.Connect(ctx, cluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	for file, err := range c.FileSystem().ListLocated(ctx, "/logs") {
		if err != nil {
			log.Print(err)
			return
		}
		for _, block := range file.Blocks {
			for _, node := range block.Replicas {
				fmt.Println(file.Path, block.Offset, node.Host)
			}
		}
	}
}
