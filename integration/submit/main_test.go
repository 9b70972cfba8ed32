// Package submit tests the submission path from the command line to YARN.
package submit

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/jobsubmit"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A site is a test's own corner of the cluster, with an input and a staging root.
type site struct {
	*harness.Cluster
	t          *testing.T
	connection *cluster.Cluster
	fs         *cluster.FileSystem
	dir        string
}

func newSite(t *testing.T) *site {
	c := harness.Shared(t)
	connection := c.Connect(t)
	s := &site{Cluster: c, t: t, connection: connection, fs: connection.FileSystem(), dir: c.Dir(t)}
	c.Put(t, s.dir+"/in/a.txt", "one line\n")
	return s
}

func (s *site) stagingDir() string { return s.dir + "/staging/" + s.connection.User() + "/.staging" }

// parked is a streaming command whose job is accepted and never starts.
func (s *site) parked(args ...string) *harness.Command {
	s.Sandbox(s.t)
	return s.Gosubmit(s.t, append([]string{
		"streaming", "-D", "mapreduce.job.queuename=parked", "-D", "yarn.app.mapreduce.am.staging-dir=" + s.dir + "/staging",
		"-input", s.dir + "/in", "-output", s.dir + "/out", "-mapper", "cat",
	}, args...)...)
}

// jobDirs returns the names in the staging directory.
func (s *site) jobDirs() (names []string) {
	for file, err := range s.fs.List(s.t.Context(), s.stagingDir()) {
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		require.NoError(s.t, err)
		names = append(names, path.Base(file.Path))
	}
	return names
}

func (s *site) stat(path string) cluster.FileInfo {
	info, err := s.fs.Stat(s.t.Context(), path)
	require.NoError(s.t, err)
	return info
}

// attach returns the job, which is killed when the test ends.
func (s *site) attach(id string) *jobsubmit.Running {
	parsed, err := jobsubmit.ParseID(id)
	require.NoError(s.t, err)
	running := jobsubmit.NewClient(s.connection).Attach(parsed)
	s.t.Cleanup(func() { _ = running.Kill(context.Background()) })
	return running
}

func (s *site) stateOf(id string) jobsubmit.State {
	status, err := s.attach(id).Status(s.t.Context())
	require.NoError(s.t, err)
	return status.State
}

type result struct {
	JobID         string `json:"job_id"`
	ApplicationID string `json:"application_id"`
	State         string
	TrackingURL   string `json:"tracking_url"`
	Counters      map[string]map[string]int64
	Error         string
}

func resultOf(t *testing.T, run harness.Result) (r result) {
	require.NoError(t, json.Unmarshal([]byte(run.Stdout), &r), run.Stderr)
	return r
}
