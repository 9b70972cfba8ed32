package cache

import (
	"fmt"
	"strings"

	"github.com/gosubmit/gosubmit/hadoopconf"
)

// The settings that list entries. The first two have companions, named by
// suffixes, for sizes, timestamps and visibilities.
const (
	keyFiles     = "mapreduce.job.cache.files"
	keyArchives  = "mapreduce.job.cache.archives"
	keyClasspath = "mapreduce.job.classpath.files"
	keyFramework = "mapreduce.application.framework.path"
	keyLog4j     = "mapreduce.job.log4j-properties-file"
)

// kind is a sort of entry. Its value is its folder in the job's directory.
type kind string

const (
	plainFile kind = "files"
	archive   kind = "archives"
	libJar    kind = "libjars"
	log4jFile kind = "log4j"
)

// typedKey returns the setting in which Hadoop keeps the option's value.
func (k kind) typedKey() string {
	return map[kind]string{plainFile: "tmpfiles", archive: "tmparchives", libJar: "tmpjars"}[k]
}

// request is an entry with the place where it was asked for.
type request struct {
	Entry
	kind   kind
	origin string // the option or the setting
	// recorded marks an entry of a setting that tasks read. There a path without
	// a scheme is the cluster's, and whatever the entry names is used in place.
	recorded bool
}

func (r request) String() string {
	if r.Link != "" {
		return fmt.Sprintf("%s %q", r.origin, r.Path+"#"+r.Link)
	}
	return fmt.Sprintf("%s %q", r.origin, r.Path)
}

// requests gathers the entries of conf and set, in the order in which Hadoop
// would list them.
func requests(conf *hadoopconf.Config, set Set) ([]request, error) {
	const sharedCache = "mapreduce.job.cache.sharedcache."
	var all []request
	for _, source := range []struct {
		request
		entries []Entry // for an option
	}{
		{request: request{kind: plainFile, origin: keyFiles, recorded: true}},
		{request: request{kind: plainFile, origin: plainFile.typedKey()}},
		{request{kind: plainFile, origin: "-files"}, set.Files},
		{request: request{kind: plainFile, origin: sharedCache + "files"}},
		{request: request{kind: libJar, origin: libJar.typedKey()}},
		{request{kind: libJar, origin: "-libjars"}, set.LibJars},
		{request: request{kind: libJar, origin: sharedCache + "files.addtoclasspath"}},
		{request: request{kind: log4jFile, origin: keyLog4j}},
		{request: request{kind: archive, origin: keyArchives, recorded: true}},
		{request: request{kind: archive, origin: keyFramework, recorded: true}},
		{request: request{kind: archive, origin: archive.typedKey()}},
		{request{kind: archive, origin: "-archives"}, set.Archives},
		{request: request{kind: archive, origin: sharedCache + "archives"}},
	} {
		entries := source.entries
		if !strings.HasPrefix(source.origin, "-") {
			var err error
			if entries, err = listed(conf, source.origin); err != nil {
				return nil, fmt.Errorf("%s: %w", source.origin, err)
			}
		}
		for _, entry := range entries {
			source.Entry = entry
			all = append(all, source.request)
		}
	}
	return all, nil
}

// listed reads a setting's entries, and skips empty ones as Hadoop does.
func listed(conf *hadoopconf.Config, key string) ([]Entry, error) {
	value := conf.Get(key)
	if names := hadoopconf.Unresolved(value); len(names) > 0 {
		return nil, fmt.Errorf("%q uses the variable %s, which has no value: set it with -D", value, names[0])
	}
	var entries []Entry
	for _, item := range splitList(value) {
		if item == "" {
			continue
		}
		parsed, err := ParseList(item)
		if err != nil {
			return nil, err
		}
		entries = append(entries, parsed...)
	}
	return entries, nil
}
