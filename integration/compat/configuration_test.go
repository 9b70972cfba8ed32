package compat

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/hadoopconf"
)

// testConfiguration holds hadoopconf against Hadoop's Configuration class.
func testConfiguration(t *testing.T, java *reference) {
	t.Run("defaults", func(t *testing.T) { testDefaults(t, java) })
	t.Run("deprecated keys", func(t *testing.T) { testDeprecatedKeys(t, java) })
	t.Run("site files", func(t *testing.T) { testSiteFiles(t, java) })
	t.Run("typed values", func(t *testing.T) { testTypedValues(t, java) })
	t.Run("job.xml", func(t *testing.T) { testJobXML(t, java) })
}

// tableKeys lists the keys of one of hadoopconf's unexported tables.
func tableKeys(t *testing.T, file string) []string {
	source, err := os.ReadFile(filepath.Join("..", "..", "hadoopconf", file))
	require.NoError(t, err)
	var keys []string
	for _, match := range regexp.MustCompile(`(?m)^\t"([^"]+)":`).FindAllSubmatch(source, -1) {
		keys = append(keys, string(match[1]))
	}
	require.NotEmpty(t, keys)
	return keys
}

func testDefaults(t *testing.T, java *reference) {
	hadoop, release := java.ask(t, "defaults"), releaseUnderTest(t)
	var everyKey []string
	for _, key := range tableKeys(t, "defaults.go") {
		got, _ := hadoopconf.New().Raw(key)
		got = release.defaultOf(key, got)
		want := valueOf(hadoop, key)
		if strings.Contains(want, "\n") {
			got, want = fmt.Sprint(strings.Fields(got)), fmt.Sprint(strings.Fields(want))
		}
		assert.Equal(t, want, got, key)
		if got != absent {
			everyKey = append(everyKey, prop(key, "false"))
		}
	}

	// The table also says which file each default is from, which decides the
	// site files in which the key has an effect.
	for _, name := range []string{"core-site.xml", "mapred-site.xml"} {
		dir := files{"core-site.xml": site(), "hdfs-site.xml": site(), "mapred-site.xml": site(), "yarn-site.xml": site()}
		dir[name] = site(everyKey...)
		assertSameSettings(t, java, dir)
	}
}

func testDeprecatedKeys(t *testing.T, java *reference) {
	ours := make(map[string]string)
	for _, old := range tableKeys(t, "deprecated.go") {
		conf := hadoopconf.New()
		conf.Set(old, "x")
		for key := range conf.All() {
			if conf.IsSet(key) {
				ours[old] = key
			}
		}
	}
	assert.Equal(t, java.ask(t, "deprecated"), releaseUnderTest(t).successors(ours))
}

func testSiteFiles(t *testing.T, java *reference) {
	for name, dir := range siteFileCases {
		t.Run(name, func(t *testing.T) { assertSameSettings(t, java, dir) })
	}
	for name, core := range siteFilesThatBothRefuse {
		t.Run(name, func(t *testing.T) {
			dir := files{"core-site.xml": core}.write(t)
			assert.Contains(t, java.try(t, "load", dir), "thrown")
			conf, err := hadoopconf.Load(dir)
			if err == nil {
				err = conf.Check()
			}
			assert.Error(t, err)
		})
	}
}

// assertSameSettings loads a directory, and then its extra/conf.xml if it has one.
func assertSameSettings(t *testing.T, java *reference, content files) {
	t.Helper()
	args := []string{content.write(t)}
	conf, err := hadoopconf.Load(args[0])
	require.NoError(t, err)
	if _, ok := content["extra/conf.xml"]; ok {
		args = append(args, filepath.Join(args[0], "extra", "conf.xml"))
		require.NoError(t, conf.AddFile(args[1]))
	}
	require.NoError(t, conf.Check())

	want := java.ask(t, "load", args...)
	require.NotEmpty(t, want)
	assert.Equal(t, want, settingsOf(t, conf))
}

// settingsOf has the form of Java's answer to "load". A key is final if one
// more file cannot change it.
func settingsOf(t *testing.T, conf *hadoopconf.Config) map[string]string {
	values := make(map[string]string)
	for key := range conf.All() {
		if !conf.IsSet(key) {
			continue
		}
		values[key] = conf.Get(key)
		probe := conf.Clone()
		require.NoError(t, probe.AddXML("probe", strings.NewReader(prop("<![CDATA["+key+"]]>", "changed"))))
		if probe.Get(key) != "changed" {
			values["final "+key] = "true"
		}
	}
	return values
}

func testTypedValues(t *testing.T, java *reference) {
	number := func(n int64, err error) string {
		if err != nil {
			return "refused"
		}
		return fmt.Sprint(n)
	}
	for _, value := range []string{
		"", " ", "0", "-0", "+7", " 42\n", "010", "0x1F", "-0X10", "0x-1", "0x", "1_000", "1,000", "1.5", "1e3", "\u00a01",
		"2147483647", "2147483648", "-2147483648", "0xFFFFFFFF", "9223372036854775807", "9223372036854775808",
		"1k", "64M", "2 g", "3t", "1p", "7e", "8e", "-8E", "128mb", "k", "0x1k",
		"5ns", "5us", "5ms", "5MS", "5s", "5m", "5h", "-5d", "5 s", "1h30m", "s", "999999999d",
		"true", " TRUE ", "False", "yes",
		"a,b", " a , b ", "a\n b,\n\tc\n,d", "a\n\nb", ",a,,b,,", ",", "a b", "a,\x0bb", "a\r\nb",
	} {
		conf := hadoopconf.New()
		conf.Set("k", value)
		short, shortErr := conf.Int("k", 0)
		duration, durationErr := conf.Duration("k", 0, time.Millisecond)
		assert.Equal(t, java.ask(t, "parse", value), map[string]string{
			"strings":  fmt.Sprintf("%d:%s", len(conf.Strings("k")), strings.Join(conf.Strings("k"), "|")),
			"bool":     fmt.Sprint(conf.Bool("k", false), conf.Bool("k", true)),
			"int":      number(int64(short), shortErr),
			"long":     number(conf.Int64("k", 0)),
			"size":     number(conf.Size("k", 0)),
			"duration": number(int64(duration), durationErr),
		}, "%q", value)
	}
}

func testJobXML(t *testing.T, java *reference) {
	ordinary := map[string]string{
		"markup": `<a href="x">&amp; ]]> <!-- '`, "<odd> & key": "1", "space": " ", "padded": "\t a \n",
		"line ends": "a\r\nb\rc\u0085d\u2028e", "unicode": "é 日本 😀 \ufffd \x7f\u009f", "long": strings.Repeat("0123456789&", 20_000),
	}
	withControls := maps.Clone(ordinary)
	withControls["controls"] = "\x01\x02\x08\x0b\x1b\x1f"

	for _, values := range []map[string]string{ordinary, withControls} {
		conf := hadoopconf.New()
		for key, value := range values {
			conf.Set(key, value)
		}
		var xml bytes.Buffer
		require.NoError(t, conf.WriteXML(&xml))
		dir := files{"job.xml": xml.String()}.write(t)
		assert.Subset(t, java.ask(t, "load", dir, filepath.Join(dir, "job.xml")), values)
	}

	var pairs []string
	for key, value := range ordinary {
		pairs = append(pairs, key, value)
	}
	conf := hadoopconf.New()
	require.NoError(t, conf.AddXML("job.xml", strings.NewReader(java.ask(t, "write", pairs...)["xml"])))
	assert.Equal(t, ordinary, settingsOf(t, conf))
}
