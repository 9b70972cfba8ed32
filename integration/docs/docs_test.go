// Package docs runs the manual's walk-through as it is written.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The sandbox that the page starts is the suite's, and the reader's home is the
// test's directory. integration/sandbox tests up and down.
const prelude = `set -euo pipefail
gosubmit() {
	case "$1 ${2-}" in
	"sandbox up" | "sandbox down") ;;
	"sandbox env") "$BINARY" "$@" --dir "$SANDBOX"; echo "export HADOOP_USER_NAME=$READER" ;;
	*) "$BINARY" "${@//\/tmp\//$SCRATCH/}" ;;
	esac
}
`

func TestGettingStarted(t *testing.T) {
	c := harness.Shared(t)
	reader := "reader-" + filepath.Base(c.Dir(t))
	c.Sandbox(t)
	admin := c.As("hadoop")
	admin.Gosubmit(t, "fs", "-mkdir", "/user/"+reader).MustRun()
	admin.Gosubmit(t, "fs", "-chown", reader, "/user/"+reader).MustRun()

	page, err := os.ReadFile("../../docs/getting-started.md")
	require.NoError(t, err)
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] += block[2]
	}
	shell := harness.Gosubmit(t, "-c", prelude+blocks["sh"])
	shell.Env = append(shell.Env, "BINARY="+shell.Path, "SANDBOX="+c.Sandbox(t).Dir(), "READER="+reader, "SCRATCH="+t.TempDir())
	shell.Path, shell.Dir = "bash", "../.."
	run := shell.MustRun()

	require.NotEmpty(t, blocks["text"])
	assert.Contains(t, strings.ReplaceAll(run.Stdout, "\t\n", "\n"), blocks["text"])
	assert.Contains(t, run.Stderr, "attaching to it")
	assert.Contains(t, run.Stdout, "Job state: SUCCEEDED")
}
