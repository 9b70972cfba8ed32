package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	options := []string{"input", "output", "mapper", "reducer", "file", "files", "numReduceTasks"}
	for word, want := range map[string][]string{
		"maper":          {"mapper"},
		"inptu":          {"input"},
		"numreducetasks": {"numReduceTasks"},
		"filez":          {"file", "files"},
		"queue":          nil,
		"":               nil,
	} {
		assert.Equal(t, want, Nearest(word, options), word)
	}
}
