package labs

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// definitions keeps only the name of each item under define. What an item holds
// is checked where an alias uses it, since only there is its kind known.
func (d *decoder) definitions(n *yaml.Node, v reflect.Value) {
	if n.Kind != yaml.SequenceNode || len(n.Content) > maxItems {
		d.problem(n.Line, "define must be a list of at most %d items, each with an anchor, as in - &plan {in: A, run: terraform plan}", maxItems)
		return
	}
	var names []string
	for _, item := range n.Content {
		switch {
		case item.Anchor == "":
			d.problem(item.Line, "nothing can use this definition; start it with an anchor, such as &name")
		case slices.Contains(names, item.Anchor):
			d.problem(item.Line, "&%.60s is defined twice; rename one", item.Anchor)
		default:
			names = append(names, item.Anchor)
		}
	}
	v.Set(reflect.ValueOf(names))
}
