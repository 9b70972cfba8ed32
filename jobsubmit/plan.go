package jobsubmit

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/hadoopconf"
	"github.com/gosubmit/gosubmit/hdfsinput"
)

// A Plan is a job whose inputs have been listed and cut into splits, and whose
// output, cache files and launch settings have been checked.
type Plan struct {
	client      *Client
	conf        *hadoopconf.Config
	input       *hdfsinput.Result
	cache       *cache.Plan
	jar         jobJar
	staging     stagingArea
	replication int
	reuse       bool
}

// Plan does all that a submission does before it writes: it changes nothing on
// the cluster, and ignores the job's key.
func (c *Client) Plan(ctx context.Context, job Job) (*Plan, error) {
	d, err := c.draft(ctx, job)
	if err != nil {
		return nil, err
	}
	return c.plan(ctx, d)
}

// NumFiles returns the number of input files.
func (p *Plan) NumFiles() int { return p.input.NumFiles() }

// NumSplits returns the number of splits, which is the number of maps.
func (p *Plan) NumSplits() int { return p.input.NumSplits() }

// RedactedConfig returns the job's configuration as [Plan.WriteDir] writes it.
func (p *Plan) RedactedConfig() *hadoopconf.Config { return redacted(p.previewConfig()) }

func (c *Client) plan(ctx context.Context, d *draft) (*Plan, error) {
	p := &Plan{client: c, conf: d.conf, reuse: d.reuse}
	var err error
	if p.replication, err = submitReplication(d.conf); err != nil {
		return nil, err
	}
	stagingDir, err := c.stagingDir(d.conf)
	if err != nil {
		return nil, err
	}

	checks, checkCtx := errgroup.WithContext(ctx)
	checks.Go(func() error { return c.checkOutput(checkCtx, d.output, d.conf.Get(keyOutputDir)) })
	checks.Go(func() (err error) {
		p.staging, err = c.inspectStaging(checkCtx, stagingDir)
		return err
	})
	checks.Go(func() (err error) {
		p.jar, err = c.inspectJar(checkCtx, d.jar)
		return err
	})
	checks.Go(func() (err error) {
		options := cache.Options{StagingDir: stagingDir, Logger: c.log}
		if p.reuse {
			options.Keep = p.keepItem
		}
		p.cache, err = cache.Prepare(checkCtx, settledMkdirs{c.fs}, d.conf, d.cache, options)
		return err
	})
	checks.Go(func() (err error) {
		options := hdfsinput.Options{SplitsLike: d.splitsLike, Formats: d.formats, Parents: d.parents, Logger: c.log}
		if p.input, err = hdfsinput.Plan(checkCtx, c.fs, d.conf, options); err != nil {
			return err
		}
		return p.input.CheckLimits(d.conf)
	})
	if err := checks.Wait(); err != nil {
		return nil, err
	}

	p.conf = d.conf.Clone()
	p.input.Record(p.conf)
	c.recordSubmitter(p.conf)
	if err := c.session.PreviewCredentials(p.conf.Clone()); err != nil {
		return nil, err
	}
	if _, err := p.previewLaunch(p.previewConfig()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidJob, err)
	}
	for _, warning := range append(commandWarnings(ctx, d.commands, p.cache.Items()), taskVariableWarnings(p.conf)...) {
		c.log.Warn(warning)
	}
	return p, nil
}

func submitReplication(conf *hadoopconf.Config) (int, error) {
	const key = "mapreduce.client.submit.file.replication"
	replication, err := conf.Int(key, 10)
	if err == nil && replication < 1 {
		err = fmt.Errorf("%s is %d: give 1 or more", key, replication)
	}
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrInvalidJob, err)
	}
	return replication, nil
}

func (p *Plan) totals() *taskTotals {
	reduces, _ := reduceCount(p.conf) // The draft has checked it.
	return &taskTotals{maps: p.NumSplits(), reduces: reduces}
}

// paths returns a path on each file system that the job will touch.
func (p *Plan) paths() []string {
	paths := append([]string{p.staging.dir}, p.input.Roots()...)
	paths = append(paths, p.cache.Paths()...)
	for _, path := range []string{p.conf.Get(keyOutputDir), p.jar.remote.Path} {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
