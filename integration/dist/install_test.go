//go:build full

package dist_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

const (
	module  = "github.com/gosubmit/gosubmit"
	release = "0.9.9"
)

func run(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(t, err, "%q\n%s%s", args, output, &complaints)
	return strings.TrimSpace(string(output))
}

// publish returns a new repository with the checkout's files in one tagged commit.
func publish(t *testing.T) string {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	repo := t.TempDir()
	git := func(args ...string) {
		run(t, repo, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, append([]string{"git", "-c", "user.name=test", "-c", "user.email=test@localhost"}, args...)...)
	}
	git("init", "-b", "main")
	git("--work-tree", checkout, "add", "--all")
	git("commit", "-m", "Release")
	git("tag", "v"+release)
	git("checkout", ".")
	return repo
}

// fetchingFrom returns the environment in which the go command takes this module
// from repo. The made-up release stays out of the user's module cache, which
// serves the dependencies.
func fetchingFrom(t *testing.T, repo string) []string {
	goEnv := func(name string) string { return run(t, ".", nil, "go", "env", name) }
	return []string{
		"GOPRIVATE=" + module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repo + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GOPROXY=file://" + goEnv("GOMODCACHE") + "/cache/download," + goEnv("GOPROXY"),
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
	}
}

// countWords runs a program with no PATH, in a directory that holds only
// stop.txt, and checks the counts that it leaves in HDFS.
func countWords(t *testing.T, program string, args func(input, output string) []string) string {
	c := harness.Shared(t)
	dir := c.Dir(t)
	c.Put(t, dir+"/in", "to\nbe\nor\nnot\nto\nbe\n")
	cmd := c.Gosubmit(t, args(dir+"/in", dir+"/out")...)
	cmd.Path, cmd.Dir = program, t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "stop.txt"), []byte("or\n"), 0o644))
	result := cmd.MustRun()
	assert.Equal(t, strings.Fields("2 be 1 not 2 to"), strings.Fields(c.ReadOutput(t, dir+"/out")))
	return result.Stdout
}

func checkBinary(t *testing.T, path string) {
	assert.Contains(t, run(t, ".", nil, path, "version"), ") v"+release+" ")
	countWords(t, path, func(input, output string) []string {
		return []string{"streaming", "-D", "mapreduce.job.maps=1", "-files", "stop.txt", "-input", input, "-output", output, "-mapper", "grep -vxFf stop.txt", "-reducer", "uniq -c"}
	})
}

func TestInstallFromGit(t *testing.T) {
	env := fetchingFrom(t, publish(t))
	t.Run("the command", func(t *testing.T) {
		dir := t.TempDir()
		run(t, dir, append(env, "GOBIN="+dir), "go", "install", module+"/cmd/gosubmit@v"+release)
		checkBinary(t, filepath.Join(dir, "gosubmit"))
	})
	t.Run("the library", func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/user")))
		run(t, dir, env, "go", "mod", "init", "example.com/user")
		run(t, dir, env, "go", "get", module+"/jobsubmit@v"+release)
		run(t, dir, env, "go", "build")
		assert.Equal(t, "SUCCEEDED\n", countWords(t, filepath.Join(dir, "user"), func(input, output string) []string { return []string{input, output} }))
	})
}
