//go:build full

package dist_test

import (
	"archive/zip"
	"crypto/sha256"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryPackageCompilesForOtherSystems(t *testing.T) {
	for _, system := range []string{"darwin", "windows"} {
		run(t, "../..", []string{"GOOS=" + system, "CGO_ENABLED=0"}, "go", "build", "-trimpath", "./...")
	}
}

// makeDist returns the dist directory of a new clone, which borrows the checkout's tools.
func makeDist(t *testing.T, repo string, env ...string) string {
	clone := t.TempDir()
	run(t, ".", nil, "git", "clone", repo, clone)
	tools, err := filepath.Abs("../../.tools")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(tools, 0o755))
	require.NoError(t, os.Symlink(tools, filepath.Join(clone, ".tools")))
	run(t, clone, env, "make", "dist")
	return filepath.Join(clone, "dist")
}

func unpack(t *testing.T, archive string) string {
	dir := t.TempDir()
	if filepath.Ext(archive) != ".zip" {
		run(t, dir, nil, "tar", "-xzf", archive)
		return dir
	}
	files, err := zip.OpenReader(archive)
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, os.CopyFS(dir, files))
	return dir
}

func TestArchives(t *testing.T) {
	repo := publish(t)
	dist := makeDist(t, repo, "TZ=UTC")
	checksums := readFile(t, dist+"/checksums.txt")
	assert.Equal(t, len(targets), strings.Count(checksums, "\n"))
	assert.Equal(t, checksums, readFile(t, makeDist(t, repo, "TZ=Asia/Tokyo")+"/checksums.txt"), "a later build in another place")

	for _, target := range targets {
		t.Run(target.os+"_"+target.arch, func(t *testing.T) {
			extension, binary := ".tar.gz", "gosubmit"
			if target.os == "windows" {
				extension, binary = ".zip", "gosubmit.exe"
			}
			name := fmt.Sprintf("gosubmit_%s_%s_%s%s", release, target.os, target.arch, extension)
			archive := filepath.Join(dist, name)
			assert.Contains(t, checksums, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(readFile(t, archive))), name))

			dir := unpack(t, archive)
			assert.FileExists(t, dir+"/README.md")
			assert.FileExists(t, dir+"/docs/commands.md")
			assert.Regexp(t, `(?ms)^\.TH gosubmit 1$.*^\.SH streaming$.*-mapper`, readFile(t, dir+"/man/gosubmit.1"))
			for _, script := range []string{"gosubmit.bash", "_gosubmit", "gosubmit.fish", "gosubmit.ps1"} {
				assert.Contains(t, readFile(t, dir+"/completions/"+script), "__complete")
			}

			binary = filepath.Join(dir, binary)
			built, err := buildinfo.ReadFile(binary)
			require.NoError(t, err)
			assert.Subset(t, built.Settings, []debug.BuildSetting{
				{Key: "GOOS", Value: target.os}, {Key: "GOARCH", Value: target.arch}, {Key: "CGO_ENABLED", Value: "0"},
			})
			if target.os == "linux" {
				file, err := elf.Open(binary)
				require.NoError(t, err)
				defer file.Close()
				assert.Nil(t, file.Section(".interp"), "a static binary names no loader")
			}
			if target.os == runtime.GOOS && target.arch == runtime.GOARCH {
				checkBinary(t, binary)
			}
		})
	}
}
