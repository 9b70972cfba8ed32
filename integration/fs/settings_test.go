//go:build full

package fs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
	"github.com/gosubmit/gosubmit/sandbox"
)

func TestWithTrashEncryptionAndBlockTokens(t *testing.T) {
	c := harness.Start(t, sandbox.Options{KMS: true, Settings: map[string]string{"fs.trash.interval": "60", "dfs.block.access.token.enable": "true"}})
	java := startJava(t, c)
	checkErasureCoded(t, c, java) // each block of a group has a token of its own

	for dir, trash := range map[string]string{"/tmp": "/user/alice/.Trash", "/encrypted/aes128": "/encrypted/aes128/.Trash/alice"} {
		put := c.Gosubmit(t, "fs", "-put", "-", dir+"/ours")
		put.Stdin = strings.NewReader("text")
		put.MustRun()
		java.mustRun(t, "", "-cp", dir+"/ours", dir+"/theirs")

		// The NameNode's interval outranks the client's.
		got := c.Gosubmit(t, "fs", "-D", "fs.trash.interval=0", "-rm", dir+"/ours").MustRun()
		want := java.run(t, "", "-D", "fs.trash.interval=0", "-rm", dir+"/theirs")
		assert.Equal(t, times.ReplaceAllString(strings.ReplaceAll(want.Stderr, "theirs", "ours"), ""), times.ReplaceAllString(got.Stderr, ""))
		assert.Equal(t, "texttext", java.mustRun(t, "", "-cat", trash+"/Current"+dir+"/*"))
	}
}
