package splits

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

var update = flag.Bool("update", false, "write the golden files anew: splitcompat's by Hadoop, the JSON by gosubmit")

const goldenDir = "../../splitcompat/testdata/hadoop"

func TestGoldenFilesAreHadoops(t *testing.T) {
	fresh := t.TempDir()
	startOracle(t, harness.Shared(t)).ask(t, request{Op: "golden", Dir: fresh})
	if *update {
		require.NoError(t, os.RemoveAll(goldenDir))
		require.NoError(t, os.CopyFS(goldenDir, os.DirFS(fresh)))
	}

	cases, err := os.ReadDir(goldenDir)
	require.NoError(t, err)
	written, err := os.ReadDir(fresh)
	require.NoError(t, err)
	require.Len(t, cases, len(written))
	for _, c := range written {
		assert.Equal(t, readFiles(t, filepath.Join(fresh, c.Name())), readFiles(t, filepath.Join(goldenDir, c.Name())), c.Name())
	}
}
