package hadoopconf

import (
	"math"
	"os/user"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStrings(t *testing.T) {
	for list, want := range map[string][]string{
		" ":                nil,
		",":                nil,
		"\n a b ,\n c\n d": {"a b", "c", "d"},
		",a,,b,,":          {"", "a", "", "b"},
	} {
		assert.Equal(t, want, with("k", list).Strings("k"), "%q", list)
	}
}

func TestBool(t *testing.T) {
	c := with("on", " TRUE\n", "off", "False", "neither", "yes")
	assert.True(t, c.Bool("on", false))
	assert.False(t, c.Bool("off", true))
	assert.True(t, c.Bool("neither", true))
	assert.True(t, c.Bool("mapreduce.client.libjars.wildcard", false), "the default comes before the fallback")
}

func TestNumbers(t *testing.T) {
	c := with("hex", " -0x1F ", "octal", "010", "big", "4294967296", "size", "128M", "time", "2 d", "ms", "15MS", "ages", "999999999d")
	number := func(n int64, err error) int64 { require.NoError(t, err); return n }
	duration := func(d time.Duration, err error) time.Duration { require.NoError(t, err); return d }

	assert.EqualValues(t, -31, number(c.Int64("hex", 0)))
	assert.EqualValues(t, 10, number(c.Int64("octal", 0)))
	assert.EqualValues(t, 7, number(c.Int64("absent", 7)))
	assert.EqualValues(t, 128<<20, number(c.Size("size", 0)))
	assert.Equal(t, 15*time.Millisecond, duration(c.Duration("ms", 0, time.Hour)))
	assert.Equal(t, 10*time.Second, duration(c.Duration("octal", 0, time.Second)))
	assert.Equal(t, time.Duration(math.MaxInt64), duration(c.Duration("ages", 0, time.Second)))

	_, err := c.Int("big", 0)
	require.ErrorContains(t, err, "at most 32 bits")
	_, err = c.Duration("time", 0, time.Second)
	require.ErrorContains(t, err, "a time such as 30s")
	_, err = with("k", "8e").Size("k", 0)
	require.ErrorContains(t, err, "a size such as")
}

func TestBadNumberIsTracedToItsFile(t *testing.T) {
	_, err := files{mapredSite: site(prop("mapred.reduce.tasks", "4k"))}.load(t).Int("mapreduce.job.reduces", 1)
	require.Error(t, err)
	assert.Regexp(t, `^setting mapreduce.job.reduces \(.*mapred-site.xml:2\) is "4k", which is not a whole number`, err.Error())
}

func TestVariables(t *testing.T) {
	t.Setenv("FULL", "full")
	t.Setenv("EMPTY", "")
	account, err := user.Current()
	require.NoError(t, err)
	c := with("a", "1", "which", "a", "self", "x${self}", "user.name", "not the process's", "mapreduce.job.name", "n")
	for raw, want := range map[string]string{
		"${a}${a}":                 "11",
		"${${which}}":              "1",
		"${mapred.job.name}":       "n",
		"${user.name}":             account.Username,
		"${env.FULL:-d}":           "full",
		"${env.EMPTY:-d}":          "d",
		"[${env.EMPTY-d}]":         "[]",
		"${env.NOT_THERE-d}":       "d",
		"${env.NOT_THERE:-${a}}":   "1",
		"${a} ${unbound} ${a}":     "1 ${unbound} ${a}",
		"${a} ${self}":             "${a} ${self}",
		"$a ${} ${a b} ${a":        "$a ${} ${a b} ${a",
		strings.Repeat("${a}", 19): strings.Repeat("1", 19),
	} {
		c.Set("k", raw)
		assert.Equal(t, want, c.Get("k"), raw)
	}
}

func TestUndefinedVersionVariableIsNamedUntilDefined(t *testing.T) {
	const key = "mapreduce.application.classpath"
	t.Setenv("HADOOP_CONF_DIR", files{mapredSite: site(prop(key, "$PWD:/usr/hdp/${hdp.version}/a:/usr/hdp/${hdp.version}/b"))}.write(t))
	t.Setenv("HADOOP_OPTS", "")
	t.Setenv("HADOOP_CLIENT_OPTS", "")
	c, err := LoadEnvironment()
	require.NoError(t, err)
	assert.Equal(t, []string{"hdp.version"}, Unresolved(c.Get(key)))

	c.Set("hdp.version", "3")
	assert.Equal(t, "$PWD:/usr/hdp/3/a:/usr/hdp/3/b", c.Get(key))

	t.Setenv("HADOOP_OPTS", "-Xmx1g -Dhdp.version=4")
	c, err = LoadEnvironment()
	require.NoError(t, err)
	assert.Equal(t, "$PWD:/usr/hdp/4/a:/usr/hdp/4/b", c.Get(key))
}
