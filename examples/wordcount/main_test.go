package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosubmit/gosubmit/mr"
)

func TestTokenize(t *testing.T) {
	var task mr.Task
	var words []string
	lines := slices.Values([]string{"The cat, the hat", "ΟΔΟΣ 66"})
	require.NoError(t, tokenize(&task, lines, func(word string, _ int) { words = append(words, word) }))
	assert.Equal(t, []string{"cat", "hat", "οδος"}, words)
	assert.EqualValues(t, 2, task.Counter("WordCount", "STOP_WORDS").Load())
}
