package jobsubmit

import (
	"regexp"
	"sync"
)

// lazyPattern compiles on first use. Most commands need few of this package's
// patterns, and compiling them all would slow every start.
func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
