package cache

import (
	"fmt"
	"path"
	"strings"
)

// stagedName is the resource's name in HDFS once it is uploaded.
func (r *resource) stagedName() string {
	name := safeName(r.file.name())
	if r.onClasspath() {
		return strings.ReplaceAll(name, ",", "_") // the class path's setting has no escape for it
	}
	return name
}

// fragment is the #link of the resource's URI, if it needs one.
func (r *resource) fragment() string {
	if r.Link == "" && !r.inPlace && r.stagedName() != r.file.name() {
		return r.file.name()
	}
	return r.Link
}

// copyWhatCannotStay has those resources staged that the nodes would link
// wrongly where they lie: one whose own name their script mangles, and one that
// has another link already, since a node makes just one for each resource.
func copyWhatCannotStay(resources []*resource) {
	type identity struct {
		path     string
		unpacked bool
	}
	links := map[identity]string{}
	for _, r := range resources {
		if !r.inPlace || r.wildcard {
			continue
		}
		id := identity{r.file.path, r.kind == archive}
		first, seen := links[id]
		switch {
		case r.stagedName() != r.file.name(),
			r.onClasspath() && strings.Contains(r.file.path, ","),
			seen && first != r.linkName():
			r.inPlace = false
		default:
			links[id] = r.linkName()
		}
	}
}

// chooseTargets places each upload as Hadoop does, at files/NAME and so on.
// Where Hadoop would overwrite another, it goes to files-2/NAME.
func chooseTargets(resources []*resource) {
	taken := map[string]*resource{}
	for _, r := range resources {
		if r.inPlace {
			continue
		}
		r.target = path.Join(string(r.kind), r.stagedName())
		for n := 2; taken[r.target] != nil; n++ {
			if first := taken[r.target]; first.file.is(r.file) && first.linkName() == r.linkName() {
				r.repeated = true
				break
			}
			r.target = path.Join(fmt.Sprintf("%s-%d", r.kind, n), r.stagedName())
		}
		if !r.repeated {
			taken[r.target] = r
		}
	}
}

// fitWildcard reports whether libjars/* can stand for the staged libjars, which
// saves each node a fetch for every jar. It cannot rename them.
func fitWildcard(resources []*resource) bool {
	staged := false
	for _, r := range resources {
		if r.kind == libJar && r.fragment() != "" || r.wildcard && r.file.name() == string(libJar) {
			return false
		}
		staged = staged || r.kind == libJar && !r.inPlace
	}
	return staged
}
