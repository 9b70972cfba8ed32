package cache

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosubmit/gosubmit/hadoopconf"
)

const (
	keyMaxCount  = "mapreduce.job.cache.limit.max-resources"
	keyMaxTotal  = "mapreduce.job.cache.limit.max-resources-mb"
	keyMaxSingle = "mapreduce.job.cache.limit.max-single-resource-mb"
)

// limits are a site's bounds on what a job puts on the nodes. Zero or less is none.
type limits struct{ count, totalMB, singleMB int64 }

func (l limits) any() bool { return l.count > 0 || l.totalMB > 0 || l.singleMB > 0 }

func readLimits(conf *hadoopconf.Config) (limits, error) {
	count, countErr := conf.Int64(keyMaxCount, 0)
	total, totalErr := conf.Int64(keyMaxTotal, 0)
	single, singleErr := conf.Int64(keyMaxSingle, 0)
	return limits{count, total, single}, errors.Join(countErr, totalErr, singleErr)
}

// checkLimits counts as Hadoop does: each file, also inside a directory and
// also when used in place, and the job's jar, but not the log4j settings.
func (p *planner) checkLimits(ctx context.Context, resources []*resource, jobJar string) error {
	if !p.limits.any() {
		return nil
	}
	var files []file
	for _, r := range resources {
		if r.kind != log4jFile {
			files = append(files, r.files()...)
		}
	}
	if jobJar != "" {
		jar, err := p.stat(ctx, request{}, jobJar)
		if err != nil {
			return fmt.Errorf("the job's jar: %w", err)
		}
		files = append(files, jar)
	}
	over := func(size, limitMB int64) bool { return limitMB > 0 && (size-1)>>20 >= limitMB }
	var total int64
	for _, f := range files {
		if over(f.size, p.limits.singleMB) {
			return fmt.Errorf("%w: %s has %d bytes, and %s allows %d MB", ErrLimit, f.path, f.size, keyMaxSingle, p.limits.singleMB)
		}
		total += f.size
	}
	if over(total, p.limits.totalMB) {
		return fmt.Errorf("%w: the job's files have %d bytes, and %s allows %d MB", ErrLimit, total, keyMaxTotal, p.limits.totalMB)
	}
	if p.limits.count > 0 && int64(len(files)) > p.limits.count {
		return fmt.Errorf("%w: the job has %d files, and %s allows %d: pack some into an archive", ErrLimit, len(files), keyMaxCount, p.limits.count)
	}
	return nil
}
