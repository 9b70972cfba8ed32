package cache

import (
	"context"
	"io"
	"path"
	"slices"
)

// Item is a file or directory as tasks will find it.
type Item struct {
	Link      string // its name in a task's working directory
	Source    string // where it comes from: a local path, a URI, or the Path of an entry with FS or Data
	Size      int64  // of a file
	IsDir     bool
	Archive   bool // the nodes unpack it
	Classpath bool // it is on the tasks' class path
	InPlace   bool // the nodes read it at Source; it is not uploaded

	resource *resource
	file     file
}

// Items lists the plan's entries, with globs and wildcards expanded.
func (p *Plan) Items() []Item {
	var items []Item
	for _, r := range p.resources {
		if !r.wildcard {
			items = append(items, p.item(r, r.file, path.Clean(r.linkName())))
		}
		for _, f := range r.linked {
			items = append(items, p.item(r, f, f.name()))
		}
	}
	return items
}

func (p *Plan) item(r *resource, f file, link string) Item {
	listed := f.onCluster() && slices.ContainsFunc(p.classpath, func(entry string) bool {
		qualified, err := p.cluster.fsys.Qualify(entry)
		return err == nil && qualified == f.path
	})
	return Item{
		Link: link, Source: f.path, Size: f.size, IsDir: f.isDir(),
		Archive: r.kind == archive, Classpath: r.onClasspath() || listed, InPlace: r.inPlace,
		resource: r, file: f,
	}
}

// Open reads a file from an offset to its end.
func (i Item) Open(ctx context.Context, offset int64) (io.ReadCloser, error) {
	return i.file.store.open(ctx, i.file.path, offset)
}

// Files lists the files below a directory that is uploaded or is a libjar. Their
// links begin with the directory's.
func (i Item) Files() []Item {
	if !i.IsDir || i.resource.wildcard {
		return nil
	}
	var items []Item
	for _, f := range i.resource.files() {
		items = append(items, Item{
			Link: join(i.Link, i.resource.below(f)), Source: f.path, Size: f.size, InPlace: i.InPlace,
			resource: i.resource, file: f,
		})
	}
	return items
}
