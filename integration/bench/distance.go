//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const oneWay = 20 * time.Millisecond

// atADistance repeats a row with every server behind a delaying relay. What
// gosubmit then takes beyond its time on loopback counts its round trips.
func (b *bench) atADistance(ctx context.Context, work string, near cost, contenders func(generic []string) (ours, java contender)) error {
	network := new(slowNetwork)
	defer network.close()
	probe, err := b.fs.StatLocated(ctx, b.dir+"/small/a.txt")
	if err != nil {
		return err
	}
	for _, dataNode := range probe.Blocks[0].Replicas {
		if err := network.addDataNode(dataNode.Addr); err != nil {
			return err
		}
	}
	nameNode, err := network.addServer(strings.TrimPrefix(b.conf.Get("fs.defaultFS"), "hdfs://"))
	if err != nil {
		return err
	}
	resourceManager, err := network.addServer(b.conf.Get("yarn.resourcemanager.address"))
	if err != nil {
		return err
	}
	ours, java := contenders([]string{"-fs", "hdfs://" + nameNode, "-jt", resourceManager})
	costs, err := b.race(ctx, work+", at a distance", b.runs, ours, java)
	if err != nil {
		return err
	}
	trips := float64(costs[0].wall-near.wall) / float64(2*oneWay)
	b.report.add("20 ms each way | gosubmit | Java | Wall time | gosubmit's round trips", work,
		duration(costs[0].wall), duration(costs[1].wall), times(costs[1].wall, costs[0].wall), fmt.Sprintf("%.0f", trips))
	return nil
}
