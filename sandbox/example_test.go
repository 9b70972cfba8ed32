package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/hadoopconf"
	"github.com/gosubmit/gosubmit/sandbox"
)

func Example() {
	ctx := context.Background()
	s, err := sandbox.Start(ctx, sandbox.Options{})
	if err != nil {
		log.Fatal(err)
	}
	conf, err := hadoopconf.Load(s.ConfDir())
	if err != nil {
		log.Fatal(err) // the sandbox ends with this process
	}
	c, err := cluster.Connect(ctx, cluster.Options{Config: conf, User: "alice"})
	if err != nil {
		log.Fatal(err)
	}
	home, err := c.FileSystem().Stat(ctx, "/user/alice")
	fmt.Println(home.Owner, err)

	c.Close()
	if err := s.Stop(); err != nil {
		log.Fatal(err)
	}
}
