package hdfs_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/cluster"
	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

// describe prints a file as Namespace.java does.
func describe(how string, file cluster.FileInfo) string {
	line := fmt.Sprintf("%s %s size=%d block=%d replication=%d striped=%t time=%d",
		how, file.Path, file.Size, file.BlockSize, file.Replication, file.ErasureCoded, file.ModTime.UnixMilli())
	for _, block := range file.Blocks {
		var replicas []string
		for _, node := range block.Replicas {
			replicas = append(replicas, node.Host+"="+node.Rack+"/"+node.Addr)
		}
		slices.Sort(replicas)
		line += fmt.Sprintf(" %d+%d@%s", block.Offset, block.Length, strings.Join(replicas, ","))
	}
	return line + "\n"
}

func TestANamespaceBuiltByJava(t *testing.T) {
	c := harness.Shared(t)
	c.Sandbox(t)
	ctx, files, dir := t.Context(), c.Connect(t).FileSystem(), c.Dir(t)
	stdin, release, err := os.Pipe()
	require.NoError(t, err)
	defer stdin.Close()
	command := c.As(sandbox.Superuser).Java(t, "Namespace", dir)
	command.Classpath, command.Stdin = []string{harness.CompileJava(t, "testdata/Namespace.java")}, stdin
	java := command.Start()
	defer java.Wait()
	defer release.Close()
	java.AwaitStderr("(?m)^ready$")

	t.Run("open, snapshotted and striped files have Java's blocks", func(t *testing.T) {
		var ours strings.Builder
		nodes := map[*cluster.DataNode]bool{}
		for _, sub := range []string{"/live", "/live/.snapshot/before", "/striped"} {
			for listed, err := range files.ListLocated(ctx, dir+sub) {
				require.NoError(t, err)
				alone, err := files.StatLocated(ctx, listed.Path)
				require.NoError(t, err)
				ours.WriteString(describe("listed", listed) + describe("alone", alone))
				for _, block := range listed.Blocks {
					for _, node := range block.Replicas {
						nodes[node] = true
					}
				}
			}
		}
		assert.Equal(t, java.Stdout(), ours.String())
		assert.Equal(t, 2*14, strings.Count(ours.String(), "\n"))
		assert.Len(t, nodes, 3, "one pointer for each DataNode")
	})

	t.Run("they read as far as Java would", func(t *testing.T) {
		for file, size := range map[string]int{
			"closed": 2500, "open-unwritten": 0, "open-flushed": 2500, "open-synced": 2500, ".snapshot/before/grown": 1500,
		} {
			want := make([]byte, size)
			for i := range want {
				want[i] = byte(i % 251)
			}
			assert.Equal(t, want, readFrom(t, files, dir+"/live/"+file, 0), file)
		}
	})

	t.Run("striped files read from any offset", func(t *testing.T) {
		for file, err := range files.List(ctx, dir+"/striped") {
			require.NoError(t, err)
			want := make([]byte, file.Size)
			for i := range want {
				want[i] = byte(i % 251)
			}
			for _, offset := range []int64{0, file.Size / 3, file.Size * 9 / 10, file.Size} {
				assert.True(t, slices.Equal(want[offset:], readFrom(t, files, file.Path, int(offset))), "%s from %d", file.Path, offset)
			}
		}
	})

	t.Run("our files stay replicated under a policy", func(t *testing.T) {
		striped := func(path string) bool {
			info, err := files.Stat(ctx, path)
			require.NoError(t, err)
			return info.ErasureCoded
		}
		sub := dir + "/striped/sub"
		require.NoError(t, files.MkdirAll(ctx, sub, 0o755))
		require.NoError(t, files.WriteFile(ctx, sub+"/f", content(noise(5000)), cluster.WriteOptions{FinalReplication: 10}))
		assert.False(t, striped(sub+"/f"))
		assert.Equal(t, noise(5000), readFrom(t, files, sub+"/f", 0))
		assert.True(t, striped(sub))
		require.NoError(t, files.KeepReplicated(ctx, sub))
		assert.False(t, striped(sub))
	})

	t.Run("a full quota is explained and leaves no file", func(t *testing.T) {
		for sub, want := range map[string]string{"/no-names": "NameSpace quota", "/no-space": "DiskSpace quota"} {
			err := files.WriteFile(ctx, dir+sub+"/f", content(noise(10)), cluster.WriteOptions{})
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, "ask for a larger quota")
			_, err = files.Stat(ctx, dir+sub+"/f")
			assert.ErrorIs(t, err, fs.ErrNotExist)
		}
	})
}
