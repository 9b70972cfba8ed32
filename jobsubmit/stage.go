package jobsubmit

import (
	"context"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/internal/session"
)

// The files of a job directory.
const (
	configFile    = "job.xml"
	jarFile       = "job.jar"
	splitFile     = "job.split"
	splitMetaFile = "job.splitmetainfo"
)

// jobFiles are the job's own files as the NameNode reports them. The nodes
// refuse a file whose time differs from the one that they were told.
type jobFiles struct {
	config, split, splitMeta cluster.FileInfo
	// jar has no path if the job has none.
	jar cluster.FileInfo
}

// A stagedJob has all its files in HDFS and lacks only YARN's acceptance.
type stagedJob struct {
	id  ID
	dir string
	// paths has one on each file system that the job touches.
	paths       []string
	launch      *launch
	credentials *session.JobCredentials
}

// stage writes the job's files and fetches its tokens, all at once but for
// job.xml, which quotes the times of the cache files. If it fails it leaves
// nothing behind.
func (p *Plan) stage(ctx context.Context, id ID, uploaded func(done, total int64)) (*stagedJob, error) {
	job := &stagedJob{id: id, dir: p.staging.jobDir(id), paths: p.paths()}
	meter := &uploadMeter{total: p.cache.Size() + p.jar.uploadSize(), report: uploaded}
	if err := p.writeFiles(ctx, job, meter); err != nil {
		p.client.discard(ctx, job)
		return nil, fmt.Errorf("staging the job: %w", err)
	}
	return job, nil
}

func (p *Plan) writeFiles(ctx context.Context, job *stagedJob, meter *uploadMeter) error {
	c, conf := p.client, p.conf.Clone()
	if err := c.makePrivateDir(ctx, p.staging, job.dir); err != nil {
		return err
	}
	files := jobFiles{jar: p.jar.remote}
	writes, ctx := errgroup.WithContext(ctx)
	write := func(info *cluster.FileInfo, name string, replication int, content func(io.Writer) error) {
		writes.Go(func() (err error) {
			path := job.dir + "/" + name
			if err := c.fs.WriteFile(ctx, path, content, cluster.WriteOptions{Mode: jobFileMode, FinalReplication: replication}); err != nil {
				return err
			}
			*info, err = c.fs.Stat(ctx, path)
			return err
		})
	}

	write(&files.split, splitFile, p.replication, func(w io.Writer) error { return p.input.WriteFiles(w, io.Discard) })
	write(&files.splitMeta, splitMetaFile, 0, func(w io.Writer) error { return p.input.WriteFiles(io.Discard, w) })
	if p.jar.local != "" {
		write(&files.jar, jarFile, p.replication, meter.counting(p.jar.copyTo))
	}
	// The master keeps the job's history here, and cannot flush a striped file.
	if (p.staging.erasureCoded || !p.staging.exists) && !conf.Bool("yarn.app.mapreduce.am.staging-dir.erasurecoding.enabled", false) {
		writes.Go(func() error { return c.fs.KeepReplicated(ctx, job.dir) })
	}
	writes.Go(func() error {
		var staged *cache.Staged
		parts, ctx := errgroup.WithContext(ctx)
		parts.Go(func() (err error) {
			staged, err = p.cache.Stage(ctx, job.dir, meter.add)
			return err
		})
		parts.Go(func() (err error) {
			job.credentials, err = c.session.JobCredentials(ctx, conf, job.paths)
			return err
		})
		if err := parts.Wait(); err != nil {
			return err
		}
		p.recordStaged(conf, job.dir, staged)
		write(&files.config, configFile, 0, conf.WriteXML)
		return nil
	})
	err := writes.Wait()
	if err == nil {
		job.launch, err = newLaunch(conf, c.fs, files)
	}
	return err
}

// discard undoes the staging of a job that surely will not run.
func (c *Client) discard(ctx context.Context, job *stagedJob) {
	c.removeJobDir(ctx, job.dir)
	if job.credentials == nil {
		return
	}
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	if err := job.credentials.Cancel(ctx); err != nil {
		c.log.Warn("could not cancel the job's tokens, which will expire by themselves: " + err.Error())
	}
}

// An uploadMeter adds up the progress of concurrent uploads.
type uploadMeter struct {
	mu          sync.Mutex
	done, total int64
	report      func(done, total int64)
}

func (m *uploadMeter) add(bytes int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// An upload that starts again sends some bytes twice.
	m.done = min(m.done+bytes, m.total)
	m.report(m.done, m.total)
}

func (m *uploadMeter) Write(p []byte) (int, error) {
	m.add(int64(len(p)))
	return len(p), nil
}

func (m *uploadMeter) counting(content func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error { return content(io.MultiWriter(w, m)) }
}
