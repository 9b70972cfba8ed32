package docker_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

// asUser makes this process's user appear as id, in a new user namespace.
func asUser(id int, namespaces uintptr) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | namespaces,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
}

// A container is a root directory with what one of the client image has: the
// binary and the engine's /etc/hosts. It has no /etc/passwd, /tmp or /proc.
type container struct {
	t    *testing.T
	root string
}

func newContainer(t *testing.T) container {
	c := container{t, t.TempDir()}
	c.write(c.instruction(`ENTRYPOINT \["(.*)"\]`), readFile(t, harness.Binary(t)))
	c.write("/etc/hosts", "127.0.0.1 localhost\n")
	require.NoError(t, os.Mkdir(c.root+c.instruction(`WORKDIR (.*)`), 0o755))
	return c
}

// instruction returns the group of pattern in the Dockerfile's last stage.
func (c container) instruction(pattern string) string {
	match := regexp.MustCompile(`(?m)^FROM scratch(?s:.*)^` + pattern).FindStringSubmatch(readFile(c.t, "../../docker/Dockerfile"))
	require.NotNil(c.t, match, pattern)
	return match[1]
}

func (c container) write(path, content string) {
	require.NoError(c.t, os.MkdirAll(filepath.Dir(c.root+path), 0o755))
	require.NoError(c.t, os.WriteFile(c.root+path, []byte(content), 0o755))
}

func (c container) command(env []string, args ...string) *exec.Cmd {
	user, err := strconv.Atoi(c.instruction(`USER (\d+)`))
	require.NoError(c.t, err)
	cmd := exec.CommandContext(c.t.Context(), c.instruction(`ENTRYPOINT \["(.*)"\]`), args...)
	cmd.Dir, cmd.Env = c.instruction(`WORKDIR (.*)`), append([]string{c.instruction(`ENV (.*)`)}, env...)
	cmd.SysProcAttr = asUser(user, 0)
	cmd.SysProcAttr.Chroot = c.root
	return cmd
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestJobFromAnEmptyRootAsANamelessUser(t *testing.T) {
	c, box := harness.Shared(t), newContainer(t)
	c.Sandbox(t)
	require.NoError(t, os.CopyFS(box.root+"/etc/hadoop/conf", os.DirFS(c.ConfDir)))
	box.write("/work/shout.sh", "#!/bin/sh\ntr a-z A-Z\n")
	dir := c.Dir(t)
	c.Put(t, dir+"/in", "from\tscratch\n")
	args := []string{
		"streaming", "-D", "mapreduce.job.maps=1", "-D", "mapreduce.job.ubertask.enable=true", "-files", "shout.sh",
		"-input", dir + "/in", "-output", dir + "/out", "-mapper", "shout.sh", "-reducer", "NONE",
	}

	complaint, err := box.command(nil, args...).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(complaint), "HADOOP_USER_NAME", err)

	log, err := box.command([]string{"HADOOP_USER_NAME=" + c.User}, args...).CombinedOutput()
	require.NoError(t, err, "%s", log)
	assert.Equal(t, "FROM\tSCRATCH\n", c.ReadOutput(t, dir+"/out"))
}
