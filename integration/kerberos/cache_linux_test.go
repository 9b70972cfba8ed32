package kerberos_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// The keyring tests run again in a process with a user namespace and a session
// keyring of its own, so that every keyring they see is one that they made.
func TestKeyringCache(t *testing.T) {
	t.Parallel()
	const inside = "GOSUBMIT_TEST_OWN_KEYRINGS"
	if os.Getenv(inside) == "" {
		cmd := exec.Command("unshare", "--map-root-user", "keyctl", "session", "-", os.Args[0], "-test.run=^TestKeyringCache$", "-test.v")
		cmd.Env = append(os.Environ(), inside+"=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), "--- PASS: TestKeyringCache/KEYRING:persistent:0")
		return
	}
	for _, name := range []string{"KEYRING:persistent:0", "KEYRING:session:test", "KEYRING:user:test", "KEYRING:legacy-name"} {
		t.Run(name, func(t *testing.T) { checkCollection(t, startKDC(t, ""), name) })
	}
}

// Heimdal's daemon always listens in /var/run, so it gets a mount namespace in
// which that is a directory of the test's.
func TestKCMCache(t *testing.T) {
	t.Parallel()
	run := t.TempDir()
	socket := filepath.Join(run, ".heim_org.h5l.kcm-socket")
	k := startKDC(t, "[libdefaults]\n kcm_socket = "+socket+"\n")
	daemon := k.command("unshare", "--map-root-user", "--mount", "sh", "-c", `mount --bind "$0" /var/run && exec "$1"`, run, tool("kcm"))
	daemon.Stderr = t.Output()
	require.NoError(t, daemon.Start())
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
	})
	awaitListener(t, "unix", socket)
	checkCollection(t, k, "KCM:")
}
