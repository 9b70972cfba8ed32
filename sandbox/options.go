package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
)

const maxDataNodes = 12

// Options chooses what a sandbox is made of. Every choice combines with every other.
type Options struct {
	// Dir holds the sandbox's settings, data and logs. It must be missing, empty
	// or a stopped sandbox's. The default is a new temporary directory.
	Dir string
	// Version is the Hadoop release, DefaultVersion if empty.
	Version string
	// DataNodes is their number, 3 if zero. Each has a host name and a rack of its own.
	DataNodes int

	// Kerberos starts an MIT KDC and secures every daemon.
	Kerberos bool
	// Protection is what the servers offer under Kerberos, on RPC and data
	// transfer: authentication (the default), integrity or privacy, or several
	// with commas between them.
	Protection string
	// KMS starts a key server, and makes the encryption zones /encrypted/aes128
	// and /encrypted/aes256.
	KMS bool
	// Timeline starts YARN's timeline server.
	Timeline bool

	// NameNodeHA serves hdfs://ns1 from namenode1, which starts active, and namenode2.
	NameNodeHA bool
	// ResourceManagerHA runs resourcemanager1, which starts active, and
	// resourcemanager2. They recover applications from ZooKeeper.
	ResourceManagerHA bool
	// Federation adds hdfs://ns2, served by namenode3, beside the default hdfs://ns1.
	Federation bool
	// Separate gives every daemon a JVM of its own, so that any can be stopped or
	// paused. The members of an HA pair and the KMS always have one.
	Separate bool

	// Settings are added to the site files, and win over the sandbox's own.
	Settings map[string]string
	// Logger hears of slow steps. Nil is silent.
	Logger *slog.Logger
}

func (o Options) check() error {
	if o.DataNodes < 0 || o.DataNodes > maxDataNodes {
		return fmt.Errorf("a sandbox has 1 to %d DataNodes, not %d", maxDataNodes, o.DataNodes)
	}
	if o.Protection != "" && !o.Kerberos {
		return errors.New("a protection level needs Kerberos: turn that on too")
	}
	for level := range strings.SplitSeq(o.protection(), ",") {
		if !slices.Contains([]string{"authentication", "integrity", "privacy"}, level) {
			return fmt.Errorf("%q is not a protection level: choose from authentication, integrity and privacy", level)
		}
	}
	return nil
}

func (o Options) dataNodes() int { return cmp.Or(o.DataNodes, 3) }

func (o Options) protection() string {
	return cmp.Or(strings.ToLower(strings.ReplaceAll(o.Protection, " ", "")), "authentication")
}

func (o Options) logger() *slog.Logger { return cmp.Or(o.Logger, slog.New(slog.DiscardHandler)) }
