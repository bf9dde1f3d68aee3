package schema

import (
	"reflect"

	"github.com/statelabs/statelabs/internal/enum"
)

// key is one YAML key of a struct, as its tags define it.
type key struct {
	name, doc string
	enum      []string
	required  bool
	// short is set if this key's value may be written in place of the whole struct.
	short bool
	// supplies is set if, with this key, none of the others is required.
	supplies bool
	// anchors is set for a list of definitions, which can be of any kind.
	anchors bool
	// value is the field's type without a pointer or, in a list, the item's.
	value reflect.Type
	list  bool
}

// keysOf includes the keys of embedded structs, which are all inline.
func keysOf(t reflect.Type) []key {
	var keys []key
	for _, f := range reflect.VisibleFields(t) {
		k := key{
			name: f.Tag.Get("yaml"), doc: f.Tag.Get("doc"),
			required: f.Tag.Get("required") != "", short: f.Tag.Get("short") != "",
			supplies: f.Tag.Get("supplies") != "", anchors: f.Tag.Get("anchors") != "", enum: enum.Of(f.Tag),
			value: f.Type, list: f.Type.Kind() == reflect.Slice,
		}
		if f.Anonymous || k.name == "" || k.name == "-" {
			continue
		}
		if k.list || f.Type.Kind() == reflect.Pointer {
			k.value = f.Type.Elem()
		}
		keys = append(keys, k)
	}
	return keys
}
