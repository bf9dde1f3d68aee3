package text

import "fmt"

// Plural counts a noun whose plural ends in s, as in "1 point" and "3 points".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
