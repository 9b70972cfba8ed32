package jobsubmit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Priority orders the jobs in a queue; higher goes first.
type Priority int32

var priorityNames = []string{"DEFAULT", "VERY_LOW", "LOW", "NORMAL", "HIGH", "VERY_HIGH"}

// ParsePriority reads an integer, or one of Hadoop's names for 0 to 5.
func ParsePriority(s string) (Priority, error) {
	s = strings.TrimSpace(s)
	if i := slices.Index(priorityNames, strings.ToUpper(s)); i >= 0 {
		return Priority(i), nil
	}
	n, err := strconv.ParseInt(s, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is not a priority: use an integer or one of %s", s, strings.Join(priorityNames, ", "))
	}
	return Priority(n), nil
}

// String returns Hadoop's name for the priority, which is UNDEFINED_PRIORITY outside 0 to 5.
func (p Priority) String() string {
	if p < 0 || int(p) >= len(priorityNames) {
		return "UNDEFINED_PRIORITY"
	}
	return priorityNames[p]
}
