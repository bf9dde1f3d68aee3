// Package enum reads the enum tag of the lab format's fields, so that the loader,
// the schema and lessons all accept the same words.
package enum

import (
	"reflect"
	"strings"

	"github.com/statelabs/statelabs/internal/backends"
)

// Of returns the words that a field accepts, or nil if it takes any text. The tag
// lists them, or is @backends or @locks for those from the table of backends.
func Of(tag reflect.StructTag) []string {
	switch words := tag.Get("enum"); words {
	case "":
		return nil
	case "@backends":
		return backends.Names()
	case "@locks":
		return backends.LockWords()
	default:
		return strings.Split(words, ",")
	}
}
