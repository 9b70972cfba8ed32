// Package suggest finds the names that a mistyped one may have meant.
package suggest

import (
	"slices"
	"strings"
)

const maxSuggestions = 3

// Nearest returns the candidates that are fewest edits away from word, case
// aside, or nothing if even those are too far away to be a slip.
func Nearest(word string, candidates []string) []string {
	typed := []rune(strings.ToLower(word))
	best := min(1+len(typed)/5, 3)
	var nearest []string
	for _, candidate := range candidates {
		switch edits := distance(typed, []rune(strings.ToLower(candidate))); {
		case edits < best:
			best, nearest = edits, []string{candidate}
		case edits == best:
			nearest = append(nearest, candidate)
		}
	}
	slices.Sort(nearest)
	nearest = slices.Compact(nearest)
	return nearest[:min(len(nearest), maxSuggestions)]
}

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
