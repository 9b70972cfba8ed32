package wrappers

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestYarnApplicationAnswersAsHadoops(t *testing.T) {
	c := newClient(t)
	c.Put(t, c.dir+"/in", "a\n")
	tag := path.Base(c.dir)
	submitted := c.link("mapred", "streaming", "-D", "mapreduce.job.queuename=parked", "-D", "mapreduce.job.tags="+tag,
		"-input", c.dir+"/in", "-output", c.dir+"/out", "-mapper", "cat", "-background").MustRun()
	id := c.attach(strings.TrimSpace(submitted.Stdout)).ID()
	const unknown = "application_1_0001"
	assert.Contains(t, c.link("mapred", "job", "-status", id.String()).MustRun().Stdout, "Job state: PREP")
	assert.Contains(t, c.link("yarn", "application", "-list", "-appTags", tag).MustRun().Stdout, id.Application())
	assert.Equal(t, "Killing application "+id.Application()+"\n", c.link("yarn", "application", "-kill", id.Application()).MustRun().Stdout)
	assert.NotContains(t, c.link("yarn", "app", "-list", "-appTags", tag).MustRun().Stdout, id.Application())
	assert.Equal(t, 255, c.link("yarn", "application", "-kill", unknown).Run().Status)
	assert.Equal(t, 255, c.link("yarn", "application", "-status", unknown).Run().Status)

	for _, args := range [][]string{
		{"application", "-list", "-appTags", tag, "-appStates", "all", "-appTypes", "mapreduce"},
		{"application", "-kill", unknown, id.Application()},
	} {
		assert.Equal(t, c.Java(t, args...).MustRun().Stdout, c.link("yarn", args...).MustRun().Stdout, args)
	}

	// Our report is Hadoop's without a few of its lines.
	status := []string{"application", "-status", id.Application()}
	ours := strings.Split(c.link("yarn", status...).MustRun().Stdout, "\n")
	assert.Subset(t, strings.Split(c.Java(t, status...).MustRun().Stdout, "\n"), ours)
	assert.Contains(t, ours, "\tFinal-State : KILLED")
}
