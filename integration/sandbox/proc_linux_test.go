package sandbox_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// processesIn returns the command lines, by /proc directory, of the processes
// that work under dir. The sandbox itself finds them another way.
func processesIn(dir string) map[string]string {
	found := map[string]string{}
	procs, _ := filepath.Glob("/proc/[0-9]*")
	for _, proc := range procs {
		if cwd, err := os.Readlink(proc + "/cwd"); err == nil && strings.HasPrefix(cwd+"/", dir+"/") {
			cmdline, _ := os.ReadFile(proc + "/cmdline")
			found[proc] = strings.ReplaceAll(string(cmdline), "\x00", " ")
		}
	}
	return found
}

// listenersOf returns the TCP ports that the processes listen on, and for each
// whether it is bound to 127.0.0.1.
func listenersOf(t *testing.T, processes map[string]string) map[int]bool {
	sockets := map[string]bool{}
	for proc := range processes {
		fds, _ := filepath.Glob(proc + "/fd/*")
		for _, fd := range fds {
			target, _ := os.Readlink(fd)
			sockets[target] = true
		}
	}
	const listening, loopback = "0A", "0100007F"
	listeners := map[int]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		rows, _ := os.ReadFile(table) // the second is absent without IPv6
		for row := range strings.Lines(string(rows)) {
			fields := strings.Fields(row)
			if fields[3] == listening && sockets["socket:["+fields[9]+"]"] {
				host, hexPort, _ := strings.Cut(fields[1], ":")
				port, err := strconv.ParseInt(hexPort, 16, 32)
				require.NoError(t, err)
				listeners[int(port)] = strings.HasSuffix(host, loopback)
			}
		}
	}
	return listeners
}
