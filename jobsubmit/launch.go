package jobsubmit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosubmit/gosubmit/hadoopconf"
)

const keyCancelTokens = "mapreduce.job.complete.cancel.delegation.tokens"

// A launch is what the ResourceManager is told about a job, but for its id and
// tokens. A dry run writes it as JSON.
type launch struct {
	Name         string       `json:"name"`
	Queue        string       `json:"queue"`
	Priority     *int32       `json:"priority,omitempty"`
	Tags         []string     `json:"tags,omitempty"`
	NodeLabel    *string      `json:"node_label,omitempty"`
	Reservation  *reservation `json:"reservation,omitempty"`
	MaxAttempts  int          `json:"max_attempts"`
	CancelTokens bool         `json:"cancel_tokens_when_complete"`
	ViewACL      string       `json:"view_acl"`
	ModifyACL    string       `json:"modify_acl"`

	// The master's container.
	Container   container                `json:"container"`
	Command     string                   `json:"command"`
	Environment map[string]string        `json:"environment"`
	Resources   map[string]localResource `json:"local_resources"`
}

type reservation struct {
	ClusterTime int64 `json:"cluster_time"`
	Sequence    int64 `json:"sequence"`
}

func newLaunch(conf *hadoopconf.Config, paths pathResolver, files jobFiles) (*launch, error) {
	l := &launch{
		Name:         valueOr(conf, keyJobName, "N/A"),
		Queue:        queueName(conf),
		Tags:         jobTags(conf),
		CancelTokens: conf.Bool(keyCancelTokens, true),
		// A lone space is Hadoop's ACL for "the owner only".
		ViewACL:   valueOr(conf, "mapreduce.job.acl-view-job", " "),
		ModifyACL: valueOr(conf, "mapreduce.job.acl-modify-job", " "),
	}
	if label, ok := conf.Lookup("mapreduce.job.node-label-expression"); ok {
		l.NodeLabel = &label
	}
	var err error
	if l.MaxAttempts, err = conf.Int("mapreduce.am.max-attempts", 2); err != nil {
		return nil, err
	}
	if l.Priority, err = jobPriority(conf); err != nil {
		return nil, err
	}
	if l.Reservation, err = jobReservation(conf); err != nil {
		return nil, err
	}
	if l.Container, err = masterContainer(conf); err != nil {
		return nil, err
	}
	if l.Resources, err = localResources(conf, paths, files); err != nil {
		return nil, err
	}
	if l.Command, err = masterCommand(conf); err != nil {
		return nil, err
	}
	if l.Environment, err = masterEnvironment(conf, paths); err != nil {
		return nil, err
	}
	return l, l.checkVariables()
}

// jobTags returns the tags as YARN keeps them: in lower case, each once.
func jobTags(conf *hadoopconf.Config) []string {
	var tags []string
	for _, tag := range conf.Strings("mapreduce.job.tags") {
		if tag != "" {
			tags = append(tags, strings.ToLower(tag))
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func jobPriority(conf *hadoopconf.Config) (*int32, error) {
	const key = "mapreduce.job.priority"
	value := conf.Trimmed(key)
	if value == "" {
		return nil, nil
	}
	priority, err := ParsePriority(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return new(int32(priority)), nil
}

func jobReservation(conf *hadoopconf.Config) (*reservation, error) {
	const key = "mapreduce.job.reservation.id"
	value := conf.Trimmed(key)
	if value == "" {
		return nil, nil
	}
	if parts := strings.Split(value, "_"); len(parts) == 3 && parts[0] == "reservation" {
		clusterTime, timeErr := strconv.ParseInt(parts[1], 10, 64)
		sequence, sequenceErr := strconv.ParseInt(parts[2], 10, 64)
		if timeErr == nil && sequenceErr == nil {
			return &reservation{clusterTime, sequence}, nil
		}
	}
	return nil, fmt.Errorf("%s is %q: give an id like reservation_1700000000000_0001", key, value)
}
