//go:build full

package splits

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

func TestInputsOnSeveralNameNodes(t *testing.T) {
	c := harness.Start(t, sandbox.Options{Federation: true})
	r := newReferee(t, c)
	var steps []step
	for i, file := range []string{"hdfs://ns1/tmp/in/a", "hdfs://ns1/tmp/in/b", "hdfs://ns2/tmp/in/a", "hdfs://ns2/tmp/in/c"} {
		steps = append(steps, step{Kind: "file", Path: file, Data: []byte(strings.Repeat("line\n", 150*(i+1))), BlockSize: 1024, Replication: 2})
	}
	r.java.build(t, steps...)

	for _, format := range concreteFormats() {
		if strings.Contains(format, "Delegating") {
			continue
		}
		sc := caseOf(format)
		sc.Inputs, sc.Placement = []string{"hdfs://ns2/tmp/in,hdfs://ns1/tmp/in/*", "hdfs://ns2/tmp/in/a"}, placement{Fixed: true}
		sc.Settings[keyMaxSize] = "2000"
		t.Run(format, func(t *testing.T) { assert.Equal(t, identical, r.judge(t, sc)) })
	}
}
