package manifest

import (
	"fmt"
	"strings"
)

// closest finds the candidate that a word is most likely a misspelling of, or nothing.
func closest(word string, candidates []string) string {
	best, least := "", min(2, len(word)/3)+1
	word = strings.ToLower(word)
	for _, candidate := range candidates {
		if gap := len(word) - len(candidate); gap >= least || -gap >= least {
			continue
		}
		if distance := editDistance(word, strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitution := previous[j-1]
			if a[i-1] != b[j-1] {
				substitution++
			}
			row[j] = min(substitution, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// suggest gives the remedy for a word that is none of the candidates.
func suggest(word string, candidates []string) string {
	if match := closest(word, candidates); match != "" {
		return fmt.Sprintf("did you mean %q?", match)
	}
	return "use one of " + strings.Join(candidates, ", ")
}
