// Command wordcount counts the words that are not on a stop-word list:
//
//	wordcount -files stop.txt -input books -output counts
package main

import (
	"iter"
	"os"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gosubmit/gosubmit/mr"
)

func main() {
	mr.Main(mr.Job[string, int]{Map: tokenize, Combine: func(a, b int) int { return a + b }})
}

func tokenize(t *mr.Task, lines iter.Seq[string], emit func(string, int)) error {
	list, err := os.ReadFile("stop.txt")
	if err != nil {
		return err
	}
	lower, stopWords := cases.Lower(language.Und), map[string]bool{}
	for word := range strings.FieldsFuncSeq(string(list), notLetter) {
		stopWords[lower.String(word)] = true
	}
	skipped := t.Counter("WordCount", "STOP_WORDS")
	for line := range lines {
		for word := range strings.FieldsFuncSeq(line, notLetter) {
			if word != strings.ToLower(word) {
				word = lower.String(word) // slower, but right about Σ and İ
			}
			if stopWords[word] {
				skipped.Add(1)
			} else {
				emit(word, 1)
			}
		}
	}
	return nil
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }
