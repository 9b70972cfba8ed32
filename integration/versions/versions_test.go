package versions_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

// The rest of the suite runs on one release, which `make test HADOOP=...` chooses.
func TestOneJobOnEachOtherRelease(t *testing.T) {
	for _, version := range []string{"3.3.6", "3.5.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			// A start with a KMS ends only once it has made keys, and no one KMS runs on every release.
			c := harness.Start(t, sandbox.Options{Version: version, DataNodes: 1, KMS: true})
			assert.Contains(t, c.Java(t, "org.apache.hadoop.util.VersionInfo").MustRun().Stdout, "Hadoop "+version)

			dir, stopWords := c.Dir(t), filepath.Join(t.TempDir(), "stop.txt")
			c.Put(t, dir+"/in", "to\nbe\nor\nnot\nto\nbe\n")
			require.NoError(t, os.WriteFile(stopWords, []byte("or\n"), 0o644))
			// gosubmit must do without the option that a site sets for 3.3's own client on Java 17.
			run := c.Gosubmit(t, "streaming", "--json", "-D", "yarn.app.mapreduce.am.admin-command-opts=",
				"-D", "mapreduce.job.maps=1", "-files", stopWords,
				"-input", dir+"/in", "-output", dir+"/out", "-mapper", "grep -vxFf stop.txt", "-reducer", "uniq -c").MustRun()
			assert.Equal(t, strings.Fields("2 be 1 not 2 to"), strings.Fields(c.ReadOutput(t, dir+"/out")))

			var result struct {
				State    string
				Counters map[string]map[string]int64
			}
			require.NoError(t, json.Unmarshal([]byte(run.Stdout), &result))
			assert.Equal(t, "SUCCEEDED", result.State)
			assert.EqualValues(t, 1, result.Counters["org.apache.hadoop.mapreduce.JobCounter"]["DATA_LOCAL_MAPS"], run.Stdout)
		})
	}
}
