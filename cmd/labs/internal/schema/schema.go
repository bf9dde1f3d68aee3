// Package schema derives the JSON Schema of lab.yaml from the format's struct
// tags. Its tests derive the tables of docs/format.md from the same tags.
//
// The schema takes the shapes that the loader takes. Rules that span several
// values, such as a trap naming a check, are left to the loader.
package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/statelabs/statelabs/checks"
	"github.com/statelabs/statelabs/labs"
)

// node is a schema in draft 7, the newest that every editor reads.
type node struct {
	Draft       string           `json:"$schema,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Type        types            `json:"type,omitempty"`
	Const       int              `json:"const,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Pattern     string           `json:"pattern,omitempty"`
	Items       *node            `json:"items,omitempty"`
	MinItems    int              `json:"minItems,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	// Additional is false or a *node.
	Additional  any              `json:"additionalProperties,omitempty"`
	AnyOf       []*node          `json:"anyOf,omitempty"`
	OneOf       []*node          `json:"oneOf,omitempty"`
	Definitions map[string]*node `json:"definitions,omitempty"`
}

type types []string

// MarshalJSON writes a single type without brackets, which is the form that
// editors' completion looks for.
func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// JSON returns the schema.
func JSON() ([]byte, error) {
	defined := definitions{}
	root := defined.object(reflect.TypeFor[labs.Lab]())
	root.Draft = "http://json-schema.org/draft-07/schema#"
	root.Title = fmt.Sprintf("lab.yaml, format %d", labs.Format)
	root.Properties["format"].Const = labs.Format
	root.Definitions = defined
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// definitions holds the schema of each struct by its name.
type definitions map[string]*node

func (d definitions) object(t reflect.Type) *node {
	object := &node{Type: types{"object"}, Properties: map[string]*node{}, Additional: false}
	whole, supplier := object, ""
	for _, k := range keysOf(t) {
		object.Properties[k.name] = d.property(k)
		if k.required {
			object.Required = append(object.Required, k.name)
		}
		if k.supplies {
			supplier = k.name
		}
		if k.short {
			whole = &node{AnyOf: []*node{d.property(k), object}}
		}
	}
	if supplier != "" {
		object.AnyOf, object.Required = []*node{{Required: object.Required}, {Required: []string{supplier}}}, nil
	}
	if isCondition(t) {
		for _, kind := range keysOf(reflect.TypeFor[checks.Condition]()) {
			object.OneOf = append(object.OneOf, &node{Required: []string{kind.name}})
		}
	}
	return whole
}

// isCondition reports whether a struct is a condition, or has one inline.
func isCondition(t reflect.Type) bool {
	f, ok := t.FieldByName("Condition")
	return t == reflect.TypeFor[checks.Condition]() || ok && f.Anonymous
}

func (d definitions) property(k key) *node {
	if k.anchors {
		return &node{Type: types{"array"}, Description: k.doc}
	}
	n := d.value(k)
	if k.list {
		list := &node{Type: types{"array"}, Items: n}
		if k.required {
			list.MinItems = 1
		}
		either := []*node{list, n}
		if k.enum != nil {
			// An editor explains the first, and would say of a mistyped word that it wants a list.
			slices.Reverse(either)
		}
		n = &node{AnyOf: either}
	}
	n.Description = k.doc
	return n
}

func (d definitions) value(k key) *node {
	switch k.value.Kind() {
	case reflect.Struct:
		name := k.value.Name()
		if d[name] == nil {
			d[name] = d.object(k.value)
		}
		return &node{Ref: "#/definitions/" + name}
	case reflect.Map:
		return &node{Type: types{"object"}, Additional: &node{Type: types{"string", "number", "boolean"}}}
	case reflect.Bool:
		return &node{Type: types{"boolean"}}
	case reflect.Int:
		return &node{Type: types{"integer"}}
	}
	if k.enum != nil {
		return &node{Type: types{"string"}, Enum: k.enum}
	}
	text := &node{Type: types{"string", "number", "boolean"}}
	if k.required || k.supplies {
		text.Pattern = `\S`
	}
	return text
}
