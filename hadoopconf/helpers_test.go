package hadoopconf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// files maps slash-separated names to contents.
type files map[string]string

func (f files) write(t testing.TB) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func (f files) load(t testing.TB) *Config {
	t.Helper()
	c, err := Load(f.write(t))
	require.NoError(t, err)
	return c
}

// site puts each element on a line of its own, from line 2.
func site(elements ...string) string {
	return "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n" + strings.Join(elements, "\n") + "\n</configuration>\n"
}

func prop(name, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
}

func finalProp(name, value string) string {
	return strings.Replace(prop(name, value), "</property>", "<final>true</final></property>", 1)
}

func include(href string) string { return fmt.Sprintf("<xi:include href=%q/>", href) }

func with(pairs ...string) *Config {
	c := New()
	for i := 0; i < len(pairs); i += 2 {
		c.Set(pairs[i], pairs[i+1])
	}
	return c
}

// explicit returns the settings of c without any default.
func explicit(c *Config) map[string]string {
	values := make(map[string]string)
	for key, s := range c.settings {
		values[key] = s.value
	}
	return values
}
