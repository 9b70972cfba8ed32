package submit

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/hadoopconf"
	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/integration/internal/proxy"
	"github.com/gosubmit/gosubmit/jobsubmit"
)

func large(fill string) string { return strings.Repeat(fill, cache.KeepSize) }

func (s *site) keptPath(content, name string) string {
	return fmt.Sprintf("%s/gosubmit-cache/%x/%s", s.stagingDir(), sha256.Sum256([]byte(content)), name)
}

func (s *site) reusing(content string) jobsubmit.Job {
	job := s.parkedJob()
	job.Reuse, job.Cache.Files = true, []cache.Entry{{Path: "model.bin", Data: []byte(content)}}
	return job
}

// shipped returns where a submitted job's one cache file is, having checked that
// the nodes would accept it.
func (s *site) shipped(job *jobsubmit.Running, content string) string {
	conf := hadoopconf.New()
	require.NoError(s.t, conf.AddXML("job.xml", strings.NewReader(s.Read(s.t, s.stagingDir()+"/"+job.ID().String()+"/job.xml"))))
	path := conf.Get("mapreduce.job.cache.files")
	assert.Equal(s.t, fmt.Sprint(s.stat(path).ModTime.UnixMilli()), conf.Get("mapreduce.job.cache.files.timestamps"))
	assert.Equal(s.t, "false", conf.Get("mapreduce.job.cache.files.visibilities"))
	assert.True(s.t, content == s.Read(s.t, path), "the content of %s", path)
	return path
}

func TestReuseGoesByContent(t *testing.T) {
	s := newSite(t)
	client, nameNode, _ := s.watchedClient()
	first := s.shipped(s.submit(client, s.reusing(large("a"))), large("a"))
	assert.Equal(t, s.keptPath(large("a"), "model.bin"), first)
	before := s.stat(first)
	assert.Equal(t, 10, before.Replication)

	calls := len(nameNode.Calls())
	var done, total int64
	job := s.reusing(large("a"))
	job.Trace.Uploaded = func(d, t int64) { done, total = d, t }
	again := s.submit(client, job)
	assert.Equal(t, 3, count(nameNode.Calls()[calls:])["create"], "only job.xml and the split files")
	assert.Equal(t, first, s.shipped(again, large("a")))
	assert.Equal(t, before, s.stat(first))
	assert.Equal(t, []int64{cache.KeepSize, cache.KeepSize}, []int64{done, total})

	assert.Equal(t, s.keptPath(large("b"), "model.bin"), s.shipped(s.submit(client, s.reusing(large("b"))), large("b")))
	assert.Contains(t, s.shipped(s.submit(client, s.reusing("small")), "small"), "/files/model.bin")
}

func TestReuseDistrustsWhatItDidNotWrite(t *testing.T) {
	for name, spoil := range map[string]func(s *site, path string){
		"another size": func(s *site, path string) {
			require.NoError(s.t, s.fs.Remove(s.t.Context(), path))
			s.Put(s.t, path, "cut short")
		},
		"another owner": func(s *site, path string) {
			require.NoError(s.t, s.fs.Remove(s.t.Context(), path))
			s.As("hadoop").Put(s.t, path, large("x"))
		},
		"an open directory": func(s *site, _ string) {
			require.NoError(s.t, s.fs.Chmod(s.t.Context(), s.stagingDir()+"/gosubmit-cache", 0o777))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			client, _, _ := s.watchedClient()
			spoil(s, s.shipped(s.submit(client, s.reusing(large("a"))), large("a")))
			job := s.submit(client, s.reusing(large("a")))
			assert.Contains(t, s.shipped(job, large("a")), job.ID().String())
		})
	}
}

// changingFS serves other bytes of the same length and time from the third
// opening on: after the plan's look and the hashing, at the upload.
type changingFS struct {
	fstest.MapFS
	opened int
}

func (f *changingFS) Open(name string) (fs.File, error) {
	if f.opened++; f.opened > 2 {
		return fstest.MapFS{name: {Data: []byte(large("b"))}}.Open(name)
	}
	return f.MapFS.Open(name)
}

func TestReuseKeepsNothingOfAFailedUpload(t *testing.T) {
	s := newSite(t)
	client, _, _ := s.watchedClient()
	job := s.reusing("")
	job.Cache.Files = []cache.Entry{{Path: "model.bin", FS: &changingFS{MapFS: fstest.MapFS{"model.bin": {Data: []byte(large("a"))}}}}}
	_, err := client.Submit(t.Context(), job)
	require.ErrorIs(t, err, cache.ErrChanged)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	job = s.reusing(large("abcd"))
	job.Trace.Uploaded = func(int64, int64) { interrupt() }
	_, err = client.Submit(ctx, job)
	require.ErrorIs(t, err, context.Canceled)

	kept, err := client.Kept(t.Context())
	require.NoError(t, err)
	assert.Empty(t, kept)
	assert.Equal(t, []string{"gosubmit-cache"}, s.jobDirs())
}

func TestReuseAmongConcurrentSubmitters(t *testing.T) {
	s := newSite(t)
	client, _, _ := s.watchedClient()
	var submitters sync.WaitGroup
	for range 8 {
		submitters.Go(func() {
			assert.Equal(t, s.keptPath(large("a"), "model.bin"), s.shipped(s.submit(client, s.reusing(large("a"))), large("a")))
		})
	}
	submitters.Wait()
	kept, err := client.Kept(t.Context())
	require.NoError(t, err)
	assert.Len(t, kept, 1)
}

// A job is submitted before each of a pruner's calls in turn, and a pruner runs
// before each of a submitter's.
func TestPruningNeverTakesASubmittedJobsFile(t *testing.T) {
	s := newSite(t)
	held, nameNode, _ := s.watchedClient()
	other, _, _ := s.watchedClient()
	prune := func(client *jobsubmit.Client) {
		_, err := client.PruneKept(t.Context(), 0)
		assert.NoError(t, err)
	}
	end := func(job *jobsubmit.Running) {
		require.NoError(t, job.Kill(t.Context()))
		require.NoError(t, s.fs.RemoveAll(t.Context(), s.stagingDir()+"/"+job.ID().String()))
	}
	var job *jobsubmit.Running
	for _, acts := range [][2]func(){
		{func() { prune(held) }, func() { job = s.submit(other, s.reusing(large("a"))) }},
		{func() { job = s.submit(held, s.reusing(large("a"))) }, func() { prune(other) }},
	} {
		for step := 1; ; step++ {
			end(s.submit(other, s.reusing(large("a"))))
			var mu sync.Mutex
			seen := 0
			nameNode.Intercept(func(call proxy.Call) proxy.Action {
				mu.Lock()
				defer mu.Unlock()
				if arg := string(call.Arg); strings.Contains(arg, "gosubmit-cache") || strings.Contains(arg, "reused") || call.Method == "getListing" {
					if seen++; seen == step {
						acts[1]()
					}
				}
				return proxy.Pass
			})
			job = nil
			acts[0]()
			mu.Lock()
			submitted, reached := job, seen >= step
			mu.Unlock()
			if submitted != nil {
				s.shipped(submitted, large("a"))
				end(submitted)
			}
			if !reached {
				require.Greater(t, step, 4)
				break
			}
		}
	}
}

func TestCacheVerb(t *testing.T) {
	s := newSite(t)
	client, _, _ := s.watchedClient()
	run := func(args ...string) string {
		return s.Gosubmit(t, append([]string{"cache", "-D", stagingKey + "=" + s.dir + "/staging"}, args...)...).MustRun().Stdout
	}
	assert.JSONEq(t, `{"files": []}`, run("list", "--json"))

	lastYear := time.Date(2025, 1, 2, 3, 4, 0, 0, time.UTC)
	for _, fill := range []string{"old", "new", "run"} {
		job := s.submit(client, s.reusing(large(fill)))
		if fill != "run" {
			require.NoError(t, job.Kill(t.Context()))
		}
		if fill != "new" {
			require.NoError(t, s.fs.SetModTime(t.Context(), s.keptPath(large(fill), ""), lastYear))
		}
	}
	listing := run("list")
	assert.Regexp(t, `(?m)^in use +3\.0 MiB +[0-9a-f]{12} +model\.bin$`, listing)
	assert.Contains(t, listing, "\n3 files kept, 9.0 MiB\n")

	golden, err := os.ReadFile("testdata/prune.json")
	require.NoError(t, err)
	staging, _ := json.Marshal(s.stat(s.stagingDir()).Path)
	assert.JSONEq(t, strings.ReplaceAll(string(golden), "STAGING", strings.Trim(string(staging), `"`)), run("prune", "--older-than", "30d", "--json"))
	assert.Contains(t, run("prune", "--older-than", "0"), "\n1 file removed, 3.0 MiB\n")
	s.stat(s.keptPath(large("run"), "model.bin"))
}

// The second job finds its file where the first one's node put it.
func TestNodesReuseTheirCopies(t *testing.T) {
	s := newSite(t)
	local := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(local, "model.bin"), []byte(large("a")), 0o644))
	noise, err := os.Create(filepath.Join(local, "noise"))
	require.NoError(t, err)
	_, err = io.CopyN(noise, rand.NewChaCha8([32]byte{}), 2*cache.KeepSize)
	require.NoError(t, err)
	require.NoError(t, noise.Close())
	jar := harness.Jar(t, local)

	var places []string
	for _, out := range []string{"/one", "/two"} {
		cmd := s.Gosubmit(t, "streaming", "--reuse", "-D", "mapreduce.job.ubertask.enable=true", "-D", "mapreduce.job.maps=1",
			"-D", stagingKey+"="+s.dir+"/staging", "-D", "mapreduce.job.jar="+jar, "-files", "model.bin#model", "-libjars", jar+"#lib.jar",
			"-input", s.dir+"/in", "-output", s.dir+out, "-mapper", "stat -L -c %i,%s model lib.jar", "-reducer", "NONE")
		cmd.Dir = local
		cmd.MustRun()
		places = append(places, s.ReadOutput(t, s.dir+out))
	}
	assert.Contains(t, places[0], fmt.Sprint(",", cache.KeepSize))
	assert.Equal(t, places[0], places[1])
	content, err := os.ReadFile(jar)
	require.NoError(t, err)
	s.stat(s.keptPath(string(content), "job.jar"))
}
