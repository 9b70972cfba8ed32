package docker_test

import (
	"cmp"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

type podSpec struct {
	Containers []struct {
		Args []string
		Env  []struct {
			Name, Value string
			From        struct {
				Field struct {
					Path string `yaml:"fieldPath"`
				} `yaml:"fieldRef"`
				Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
			} `yaml:"valueFrom"`
		}
		Mounts []struct {
			Name string
			Path string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	}
	Volumes []struct {
		Name      string
		ConfigMap struct{ Name string } `yaml:"configMap"`
		Secret    struct {
			Name string `yaml:"secretName"`
		}
	}
}

// objects holds the data of ConfigMaps and Secrets, by their names.
type objects map[string]map[string]string

// objectsFor returns what docs/docker.md has the operator create.
func objectsFor(t *testing.T, c *harness.Cluster, krb5Conf, keytab string) objects {
	siteFiles := map[string]string{}
	entries, err := os.ReadDir(c.ConfDir)
	require.NoError(t, err)
	for _, entry := range entries {
		siteFiles[entry.Name()] = readFile(t, filepath.Join(c.ConfDir, entry.Name()))
	}
	return objects{
		"hadoop-conf":      siteFiles,
		"krb5-conf":        {"krb5.conf": krb5Conf},
		"wordcount-keytab": {"keytab": keytab, "principal": c.Sandbox(t).Principal(c.User)},
	}
}

// pod does for the CronJob what a kubelet would, in a new container.
func pod(t *testing.T, data objects, jobName string) *exec.Cmd {
	var scripts struct {
		Metadata struct{ Name string }
		Data     map[string]string
	}
	var cronJob struct {
		Spec struct {
			Job struct {
				Spec struct{ Template struct{ Spec podSpec } }
			} `yaml:"jobTemplate"`
		}
	}
	manifest := yaml.NewDecoder(strings.NewReader(readFile(t, "../../docker/cronjob.yaml")))
	require.NoError(t, manifest.Decode(&scripts))
	require.NoError(t, manifest.Decode(&cronJob))
	data[scripts.Metadata.Name] = scripts.Data
	spec := cronJob.Spec.Job.Spec.Template.Spec
	require.Len(t, spec.Containers, 1)

	box, volumes := newContainer(t), objects{}
	for _, v := range spec.Volumes {
		volumes[v.Name] = data[cmp.Or(v.ConfigMap.Name, v.Secret.Name)]
	}
	for _, mount := range spec.Containers[0].Mounts {
		require.NotEmpty(t, volumes[mount.Name], mount.Name)
		for name, content := range volumes[mount.Name] {
			box.write(mount.Path+"/"+name, content)
		}
	}
	fields := map[string]string{"metadata.labels['batch.kubernetes.io/job-name']": jobName}
	env, args := []string{}, spec.Containers[0].Args
	for _, v := range spec.Containers[0].Env {
		value := cmp.Or(v.Value, fields[v.From.Field.Path], data[v.From.Secret.Name][v.From.Secret.Key])
		require.NotEmpty(t, value, v.Name)
		env = append(env, v.Name+"="+value)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "$("+v.Name+")", value)
		}
	}
	require.NotContains(t, strings.Join(args, " "), "$(")
	return box.command(env, args...)
}

func TestCronJobPlansItsJob(t *testing.T) {
	c := harness.Shared(t)
	cmd := pod(t, objectsFor(t, c, "unused", "unused"), "wordcount-1")
	c.Put(t, "wordcount/in/"+rand.Text(), "text\n")
	cmd.Args, cmd.Env = append(cmd.Args, "--dry-run=/plan"), append(cmd.Env, "HADOOP_USER_NAME="+c.User)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, readFile(t, cmd.SysProcAttr.Chroot+"/plan/job.xml"), "/wordcount/wordcount-1<")
}
