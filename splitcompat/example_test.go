package splitcompat_test

import (
	"bytes"
	"fmt"
	"log"
	"slices"

	"github.com/gosubmit/gosubmit/splitcompat"
)

func Example() {
	splits := []splitcompat.Split{{
		Class:  splitcompat.NewFileSplit,
		Ranges: []splitcompat.Range{{Path: "hdfs://nn:8020/books/alice.txt", Start: 0, Length: 1024}},
		Length: 1024,
		Hosts:  []string{"node1", "node2"},
	}}
	var split, meta bytes.Buffer
	if err := splitcompat.Write(&split, &meta, len(splits), slices.Values(splits)); err != nil {
		log.Fatal(err)
	}

	for s, err := range splitcompat.Read(&split, &meta, splitcompat.ReadOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(s.Ranges, s.Hosts)
	}
	// Output: [{hdfs://nn:8020/books/alice.txt 0 1024}] [node1 node2]
}
