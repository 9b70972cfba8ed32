package fs

import (
	"fmt"
	iofs "io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

// zone is not UTC, because -ls prints local times and -stat does not.
const zone = "TZ=Asia/Kolkata"

// statOffsets has the releases whose -stat prints local times too, with zone's offset.
var statOffsets = map[string]time.Duration{"3.5.0": 5*time.Hour + 30*time.Minute}

// shifted moves the times in the output of -stat.
func shifted(t *testing.T, output string, offset time.Duration) string {
	return regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`).ReplaceAllStringFunc(output, func(text string) string {
		moment, err := time.Parse(time.DateTime, text)
		require.NoError(t, err)
		return moment.Add(offset).Format(time.DateTime)
	})
}

var localFiles = fstest.MapFS{
	"in/a":         {Data: []byte("first\n")},
	"in/b c":       {Data: []byte(strings.Repeat("x", 1280))}, // 1.25 K, which Java rounds up
	"in/b!":        {Data: []byte(strings.Repeat("y", 2048))}, // before "b c" only in a URI
	"in/empty":     {},
	"in/q*":        {Data: []byte("star")},
	"in/é😀#%41,{}": {Data: []byte("odd\n")},
	"in/éＡ":        {Data: []byte("wide\n")},
	"in/_SUCCESS":  {},
	"in/.b.crc":    {},
	"in/sub/one":   {Data: []byte("1\n")},
	"in/sub/two":   {Data: []byte("2\n")},
}

// A side is one client's own copy of the files.
type side struct{ hdfs, local, uri string }

func newSide(t *testing.T, c *harness.Cluster, java javaShell) side {
	s := side{c.Dir(t), t.TempDir(), c.Config(t).Get("fs.defaultFS")}
	require.NoError(t, os.CopyFS(s.local, localFiles))
	java.mustRun(t, "", "-mkdir", s.hdfs+"/acl")
	java.mustRun(t, "", "-setfacl", "-m", "default:user:bob:rwx,default:other::---", s.hdfs+"/acl")
	return s
}

func (s side) args(words []string) []string {
	args := []string{"-D", "dfs.user.home.dir.prefix=" + s.hdfs + "/home"}
	for _, word := range words {
		args = append(args, strings.NewReplacer("$H", s.hdfs, "$L", s.local, "$FS", s.uri, "~", " ").Replace(word))
	}
	return args
}

var times = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d,\d{3})?|\d{13}`)

func (s side) neutral(text string) string {
	text = strings.NewReplacer(strings.TrimPrefix(s.hdfs, "/tmp/gosubmit-test"), "/$H", s.local, "$L").Replace(text)
	return times.ReplaceAllString(text, "TIME")
}

// contents returns every file on both sides of the network, as Java and the system see them.
func (s side) contents(t *testing.T, java javaShell) string {
	var all strings.Builder
	all.WriteString(java.mustRun(t, "", "-ls", "-R", s.hdfs))
	java.mustRun(t, "", "-chmod", "-R", "u+r", s.hdfs)
	all.WriteString(java.run(t, "", "-cat", s.hdfs+"/{*/*,*/*/*,*/*/*/*}").Stdout)
	require.NoError(t, iofs.WalkDir(os.DirFS(s.local), ".", func(path string, entry iofs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".crc") {
			var data []byte
			data, err = os.ReadFile(s.local + "/" + path)
			fmt.Fprintf(&all, "%s: %q\n", path, data)
		}
		return err
	}))
	return s.neutral(all.String())
}

func TestCommandsAreFsShells(t *testing.T) {
	t.Parallel()
	c := harness.Shared(t)
	c.Sandbox(t) // for alice, and a trash that is off
	java := startJava(t, c)
	theirs, ours := newSide(t, c, java), newSide(t, c, java)
	for _, s := range []side{theirs, ours} {
		many := []string{"-mkdir", "-p"}
		for i := range 120 { // more than -ls -R aligns at a time
			many = append(many, fmt.Sprintf("%s/many/%d", s.hdfs, i))
		}
		java.mustRun(t, "", many...)
		java.mustRun(t, "", "-touchz", s.hdfs+"/many/z")
		c.As(sandbox.Superuser).Gosubmit(t, "fs", "-chown", "a-longer-name:staff", s.hdfs+"/many/z").MustRun()
	}
	script, err := os.ReadFile("testdata/commands.txt")
	require.NoError(t, err)

	for line := range strings.Lines(string(script)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		kind, own := words[0], ours
		if kind == "read" {
			own = theirs
		}
		want := java.run(t, line, theirs.args(words[1:])...)
		command := c.Gosubmit(t, append([]string{"fs"}, own.args(words[1:])...)...)
		command.Stdin, command.Env = strings.NewReader(line), append(command.Env, zone)
		got := command.Run()
		if offset, ok := statOffsets[harness.Hadoop(t).Version]; ok && slices.Contains(words, "-stat") {
			got.Stdout = shifted(t, got.Stdout, offset)
		}
		if kind != "read" {
			want.Stdout, want.Stderr = theirs.neutral(want.Stdout), theirs.neutral(want.Stderr)
			got.Stdout, got.Stderr = ours.neutral(got.Stdout), ours.neutral(got.Stderr)
		}
		if kind == "fail" {
			assert.NotZero(t, got.Status, line)
			assert.NotEmpty(t, got.Stderr, line)
			want.Stderr = got.Stderr
		}
		assert.Equal(t, want, got, line)
	}
	assert.Equal(t, theirs.contents(t, java), ours.contents(t, java))
}
