package control

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

// outliving returns cmd without its tie to a test.
func outliving(cmd *exec.Cmd) *exec.Cmd {
	return &exec.Cmd{Path: cmd.Path, Args: cmd.Args, Env: cmd.Env}
}

// javaShell is the one JVM that runs "mapred job" on the shared cluster. It ends with its input.
var javaShell struct {
	sync.Mutex
	commands io.Writer
	answers  *bufio.Reader
}

// mapredJob returns the Java client's output and exit status.
func mapredJob(t *testing.T, args ...string) harness.Result {
	t.Helper()
	javaShell.Lock()
	defer javaShell.Unlock()
	if javaShell.answers == nil {
		java := harness.Shared(t).Java(t, "JobShell")
		java.Classpath = []string{harness.CompileJava(t, "testdata/java/*.java"), harness.Hadoop(t).StreamingJar()}
		cmd := outliving(java.Cmd())
		commands, err := cmd.StdinPipe()
		require.NoError(t, err)
		answers, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		javaShell.commands, javaShell.answers = commands, bufio.NewReader(answers)
	}
	_, err := fmt.Fprintln(javaShell.commands, strings.Join(args, "\t"))
	require.NoError(t, err)
	var status, length int
	_, err = fmt.Fscanln(javaShell.answers, &status, &length)
	require.NoError(t, err)
	output := make([]byte, length)
	_, err = io.ReadFull(javaShell.answers, output)
	require.NoError(t, err)
	return harness.Result{Stdout: string(output), Status: status}
}

// agree checks that both clients print the same and exit with status, and returns the output.
func agree(t *testing.T, status int, args ...string) string {
	t.Helper()
	return agreeOn(t, func(output string) string { return output }, status, args...)
}

// agreeOn compares a part of the outputs. It asks again if they differ, since a
// job may move on between the two questions.
func agreeOn(t *testing.T, part func(string) string, status int, args ...string) string {
	t.Helper()
	for tries := 10; ; tries-- {
		theirs, ours := mapredJob(t, args...), job(t, harness.Shared(t), args...)
		if args[0] == "-list" {
			ours.Stdout = cutNames(ours.Stdout, nameWidths[harness.Hadoop(t).Version])
		}
		if part(theirs.Stdout) == part(ours.Stdout) && theirs.Status == status || tries == 0 {
			assert.Equal(t, part(theirs.Stdout), part(ours.Stdout), "%q\n%s", args, ours.Stderr)
			assert.Equal(t, []int{status, status}, []int{theirs.Status, ours.Status}, "Java's status and ours for %q\n%s", args, ours.Stderr)
			return part(ours.Stdout)
		}
		time.Sleep(pause)
	}
}

// nameWidths has the releases whose -list gives a job's name fewer columns than 3.4.2's 40.
var nameWidths = map[string]int{"3.3.6": 20}

// cutNames narrows the names in a list of jobs to width, unless that is 0.
func cutNames(list string, width int) (narrow string) {
	for line := range strings.Lines(list) {
		if cells := strings.Split(line, "\t"); width > 0 && len(cells) > 1 {
			cells[1] = fmt.Sprintf("%*.*s", width, width, strings.TrimLeft(cells[1], " "))
			line = strings.Join(cells, "\t")
		}
		narrow += line
	}
	return narrow
}

// rowOf keeps of a list, which other tests change, the heading and one job.
func rowOf(id string) func(string) string {
	return func(list string) (kept string) {
		for line := range strings.Lines(list) {
			if strings.Contains(line, "JobId\t") || strings.Contains(line, id+"\t") {
				kept += line
			} else if strings.HasPrefix(line, "Total jobs:") {
				kept += strings.TrimRight(line, "0123456789\n")
			}
		}
		return kept
	}
}
