// Package compat compares gosubmit with Hadoop's Java client: how each reads a
// configuration, and what the cluster receives from each for one command line.
package compat

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/integration/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// TestAgainstJava holds every comparison, because they share one JVM.
func TestAgainstJava(t *testing.T) {
	for name, value := range variableEnvironment {
		t.Setenv(name, value)
	}
	cluster := harness.Shared(t)
	workDir := t.TempDir()
	java := startReference(t, cluster, workDir)

	t.Run("configuration", func(t *testing.T) { testConfiguration(t, java) })
	t.Run("submissions", func(t *testing.T) { testSubmissions(t, java, cluster, workDir) })
}

// reference is a running testdata/Reference.java.
type reference struct{ url string }

func javaClasses(t *testing.T) string { return harness.CompileJava(t, "testdata/*.java") }

func startReference(t *testing.T, cluster *harness.Cluster, workDir string) *reference {
	cmd := cluster.Java(t, "Reference")
	cmd.Dir = workDir
	// Java asks for a custom resource only if its own classpath declares the type.
	resourceTypes := files{"resource-types.xml": site(prop("yarn.resource-types", "yarn.io/gpu,scratch"))}.write(t)
	cmd.Classpath = []string{javaClasses(t), resourceTypes, harness.Hadoop(t).StreamingJar()}
	process := cmd.Start()
	return &reference{url: "http://" + process.AwaitStderr(`answering at (\S+:\d+)\.`)[1] + "/"}
}

// ask returns Java's answer, and fails the test if Java threw.
func (r *reference) ask(t *testing.T, question string, args ...string) map[string]string {
	t.Helper()
	answer := r.try(t, question, args...)
	require.Empty(t, answer["thrown"], "Java's answer to %s %q", question, args)
	return answer
}

// try returns Java's answer, in which "thrown" holds any exception.
func (r *reference) try(t *testing.T, question string, args ...string) map[string]string {
	t.Helper()
	body, err := json.Marshal(append([]string{}, args...))
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.url+question, bytes.NewReader(body))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	var answer map[string]string
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}
