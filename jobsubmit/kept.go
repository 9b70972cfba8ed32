package jobsubmit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/gosubmit/gosubmit/cache"
	"github.com/gosubmit/gosubmit/cluster"
)

// Files that are kept for reuse lie in the user's staging area:
//
//	gosubmit-cache/SHA256/NAME     the file; its directory's time is its last use
//	gosubmit-cache/SHA256/prune-*/ a mark: somebody may be about to remove it
//	JOB/reused/SHA256/             a pin: this job needs it
//
// A submitter pins and then looks for marks; a pruner marks and then looks for
// pins. So at least one of them sees the other, and gives way.
const (
	keptName = "gosubmit-cache"
	pinsName = "reused"
)

// A keptSource is a large file to keep.
type keptSource struct {
	name string // in HDFS
	size int64
	open func() (io.ReadCloser, error)
}

// copyTo returns the SHA-256 of what it copied.
func (s keptSource) copyTo(ctx context.Context, w io.Writer) (string, error) {
	content, err := s.open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	defer context.AfterFunc(ctx, func() { content.Close() })()
	hash := sha256.New()
	copied, err := io.CopyBuffer(io.MultiWriter(hash, w), io.LimitReader(content, s.size+1), make([]byte, 256<<10))
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil && copied != s.size:
		err = errChanged
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

var errChanged = fmt.Errorf("the file %w: submit again when nothing writes to it", cache.ErrChanged)

// keepItem is the job's [cache.Keeper].
func (p *Plan) keepItem(ctx context.Context, jobDir, name string, item cache.Item, sent io.Writer) (cluster.FileInfo, error) {
	return p.keep(ctx, jobDir, keptSource{name, item.Size, func() (io.ReadCloser, error) { return item.Open(ctx, 0) }}, sent)
}

// keep returns a file in HDFS with the source's content, which lasts as long as
// the job does. It copies to sent whatever it has to upload.
func (p *Plan) keep(ctx context.Context, jobDir string, source keptSource, sent io.Writer) (cluster.FileInfo, error) {
	fsys := settledMkdirs{p.client.fs}
	sum, err := source.copyTo(ctx, io.Discard)
	if err != nil {
		return cluster.FileInfo{}, err
	}
	store := p.staging.dir + "/" + keptName
	pin, entry := jobDir+"/"+pinsName+"/"+sum, store+"/"+sum
	if err := fsys.MkdirAll(ctx, pin, privateDir); err != nil {
		return cluster.FileInfo{}, err
	}
	found, usable, err := p.client.findKept(ctx, store, entry, source)
	if err != nil {
		return cluster.FileInfo{}, err
	}
	if found.Path != "" {
		return found, fsys.SetModTime(ctx, entry, time.Now())
	}

	// The upload goes to the job's directory, so an interrupted one is never
	// served and is cleaned up with the rest. A job may ship one file twice.
	ownDir := pin + "/" + rand.Text()
	own := ownDir + "/" + source.name
	if err := fsys.MkdirAll(ctx, ownDir, privateDir); err != nil {
		return cluster.FileInfo{}, err
	}
	err = fsys.WriteFile(ctx, own, func(w io.Writer) error {
		uploaded, err := source.copyTo(ctx, io.MultiWriter(w, sent))
		if err == nil && uploaded != sum {
			return errChanged
		}
		return err
	}, cluster.WriteOptions{Mode: jobFileMode, FinalReplication: p.replication})
	if err != nil {
		return cluster.FileInfo{}, err
	}
	if usable {
		switch err := fsys.Rename(ctx, own, entry+"/"+source.name); {
		case err == nil:
			own = entry + "/" + source.name
		case errors.Is(err, fs.ErrExist): // another upload was first
			if found, _, err = p.client.findKept(ctx, store, entry, source); err != nil || found.Path != "" {
				return found, err
			}
		case !errors.Is(err, fs.ErrNotExist): // a pruner may have removed the empty directory
			return cluster.FileInfo{}, err
		}
	}
	return fsys.Stat(ctx, own)
}

// findKept returns the source's copy in entry if there is one, and whether the
// entry may be used at all.
func (c *Client) findKept(ctx context.Context, storeDir, entry string, source keptSource) (found cluster.FileInfo, usable bool, err error) {
	if err := c.fs.MkdirAll(ctx, entry, privateDir); err != nil {
		return found, false, err
	}
	store, err := c.fs.Stat(ctx, storeDir)
	if err != nil {
		return found, false, err
	}
	distrust := func(path, why string) (cluster.FileInfo, bool, error) {
		c.log.Warn(fmt.Sprintf("not reusing %s, since %s %s: remove that", source.name, path, why))
		return cluster.FileInfo{}, false, nil
	}
	if store.Owner != c.session.User() || store.Mode.Perm() != privateDir {
		return distrust(store.Path, "is not private to "+c.session.User())
	}
	files, err := c.listIfThere(ctx, entry)
	for _, file := range files {
		switch {
		case file.IsDir: // a pruner's mark
			return cluster.FileInfo{}, false, nil
		case path.Base(file.Path) != source.name:
		case file.Owner != store.Owner || file.Size != source.size:
			return distrust(file.Path, "is not what gosubmit put there")
		default:
			found = file
		}
	}
	return found, true, err
}

func (c *Client) listIfThere(ctx context.Context, dir string) (files []cluster.FileInfo, _ error) {
	for file, err := range c.fs.List(ctx, dir) {
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
