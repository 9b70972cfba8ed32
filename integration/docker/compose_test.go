package docker_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/gosubmit/gosubmit/hadoopconf"
)

type service struct {
	Entrypoint, Command []string
	Environment         map[string]string
	Healthcheck         struct{ Test []string }
	Volumes             []volume
}

type volume struct{ Source, Target string }

// UnmarshalYAML reads the SOURCE:TARGET:MODE of Compose 1, and the mapping of later ones.
func (v *volume) UnmarshalYAML(node *yaml.Node) error {
	if parts := strings.Split(node.Value, ":"); len(parts) > 1 {
		v.Source, v.Target = parts[0], parts[1]
		return nil
	}
	type mapping volume
	return node.Decode((*mapping)(v))
}

// onHost returns the file that a path in the service's container is mounted from.
func (s service) onHost(path string) string {
	for _, v := range s.Volumes {
		if rest, ok := strings.CutPrefix(path, v.Target); ok {
			return v.Source + rest
		}
	}
	return ""
}

// composeConfig has Compose check and merge the files, which needs no engine.
func composeConfig(t *testing.T, files ...string) map[string]service {
	args := []string{"docker", "compose"}
	if _, err := exec.LookPath("docker-compose"); err == nil {
		args = []string{"docker-compose"}
	}
	for _, file := range files {
		args = append(args, "-f", "../../docker/"+file)
	}
	cmd := exec.Command(args[0], append(args[1:], "--profile", "client", "config")...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(t, err, complaints.String())
	assert.Empty(t, complaints.String())
	var project struct{ Services map[string]service }
	require.NoError(t, yaml.Unmarshal(output, &project))
	return project.Services
}

func TestComposeFilesAgreeWithWhatTheyMount(t *testing.T) {
	for secure, files := range map[bool][]string{
		false: {"compose.yaml"},
		true:  {"compose.yaml", "compose.kerberos.yaml"},
	} {
		services := composeConfig(t, files...)
		require.Contains(t, services, "datanode3")
		require.Contains(t, services, "gosubmit")
		for name, s := range services {
			for _, v := range s.Volumes {
				if filepath.IsAbs(v.Source) {
					_, err := os.Stat(v.Source)
					assert.NoError(t, err, name)
				}
			}
			if len(s.Entrypoint) > 0 {
				assert.FileExists(t, s.onHost(s.Entrypoint[1]), name)
			}
			if name == "kdc" {
				continue
			}
			conf, err := hadoopconf.Load(s.onHost(s.Environment["HADOOP_CONF_DIR"]))
			require.NoError(t, err, name)
			assert.Equal(t, "hdfs://namenode:8020", conf.Get("fs.defaultFS"), name)
			assert.Equal(t, secure, conf.Get("hadoop.security.authentication") == "kerberos", name)
		}
	}
}
