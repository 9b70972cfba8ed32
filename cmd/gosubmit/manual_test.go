package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gosubmit/gosubmit/internal/cli"
)

var codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../examples/*/*.md"} {
		paths, _ := filepath.Glob(pattern)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			pages[path] = string(text)
		}
	}
	return pages
}

// commandLines returns the arguments of each call of gosubmit in a script.
func commandLines(t *testing.T, page, script string) (lines [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), page)
	require.NoError(t, err)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "gosubmit" {
			var args []string
			for _, word := range call.Args[1:] {
				arg, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(strings.ToUpper)}, word)
				if err != nil {
					arg = "substituted"
				}
				args = append(args, arg)
			}
			lines = append(lines, args)
		}
		return true
	})
	return lines
}

// accepts runs a command line up to the point where its verb would start work.
func accepts(t *testing.T, args []string) (bool, string) {
	root, reached := rootCommand(), false
	walk(root, func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() {
			cmd.Run, cmd.RunE = func(*cobra.Command, []string) { reached = true }, nil
		}
	})
	var output strings.Builder
	root.SetOut(&output)
	root.SetErr(&output)
	status := cli.Execute(t.Context(), root, args)
	return status == 0 && (reached || args[0] == "completion" || args[len(args)-1] == "--help"), output.String()
}

// Most of these name a reader's own hosts and files. integration/docs runs the
// walk-through to its end.
func TestManualsCommandsAreAccepted(t *testing.T) {
	for _, wrong := range []string{"streming", "job stauts x", "cache list --all"} {
		ok, _ := accepts(t, strings.Fields(wrong))
		require.False(t, ok, wrong)
	}
	count := 0
	for page, text := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			if block[1] != "sh" {
				continue
			}
			for _, args := range commandLines(t, page, block[2]) {
				ok, output := accepts(t, args)
				assert.True(t, ok, "%s: %q\n%s", page, args, output)
				count++
			}
		}
	}
	assert.Greater(t, count, 50)
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	link, heading, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, page)
			anchors := []string{""}
			for _, h := range heading.FindAllStringSubmatch(pages[target], -1) {
				anchors = append(anchors, strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(h[1], "")), " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s: %s", page, match[0])
		}
		if filepath.Base(filepath.Dir(page)) == "docs" {
			assert.Contains(t, pages["../../README.md"], "(docs/"+filepath.Base(page)+")", "the README's table of pages")
		}
	}
}
