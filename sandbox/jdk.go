package sandbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// jdkPatterns match where package managers put JDKs.
var jdkPatterns = []string{
	"/usr/lib/jvm/*",
	"/usr/lib64/jvm/*",
	"/Library/Java/JavaVirtualMachines/*/Contents/Home",
	"/opt/homebrew/opt/openjdk@17/libexec/openjdk.jdk/Contents/Home",
	"/usr/local/opt/openjdk@17/libexec/openjdk.jdk/Contents/Home",
}

// findJDK returns the home of a JDK 17, the one release that every supported
// Hadoop runs on. A JAVA_HOME or a javac of another release is passed over.
func findJDK() (string, error) {
	var candidates []string
	if home := os.Getenv("JAVA_HOME"); home != "" {
		candidates = append(candidates, home)
	}
	if javac, err := exec.LookPath("javac"); err == nil {
		if javac, err = filepath.EvalSymlinks(javac); err == nil {
			candidates = append(candidates, filepath.Dir(filepath.Dir(javac)))
		}
	}
	for _, pattern := range jdkPatterns {
		homes, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		candidates = append(candidates, homes...)
	}
	for _, home := range candidates {
		release, _ := os.ReadFile(filepath.Join(home, "release"))
		if bytes.Contains(release, []byte(`JAVA_VERSION="17`)) && exists(filepath.Join(home, "bin", "javac")) {
			return filepath.EvalSymlinks(home)
		}
	}
	return "", errors.New("the sandbox needs JDK 17 and found none: install it (openjdk-17-jdk-headless on Debian and Ubuntu), or set JAVA_HOME to one")
}

// jdkDigest tells one build of a JDK from another.
func jdkDigest(home string) string {
	release, _ := os.ReadFile(filepath.Join(home, "release")) // findJDK has read it
	return fmt.Sprintf("%.6x", sha256.Sum256(append(release, home...)))
}
