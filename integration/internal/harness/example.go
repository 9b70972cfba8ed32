package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Example returns the path of a program in examples/, built as [Binary] is.
func Example(t testing.TB, name string) string {
	t.Helper()
	return once(t, "example "+name, func() (string, error) {
		path := filepath.Join(suite.dir, "bin", name)
		build := exec.Command("go", "build", "-race=false", "-o", path, "github.com/gosubmit/gosubmit/examples/"+name)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("build %s: %w\n%s", name, err, output)
		}
		return path, nil
	})
}

// Program prepares an executable as a client of this cluster, with an empty PATH.
func (c *Cluster) Program(t testing.TB, path string, args ...string) *Command {
	return &Command{t: t, Path: path, Args: args, Env: append([]string{"PATH=/nonexistent"}, c.Env()...)}
}
