package typecheck

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
)

func article(kind abi.Kind) string {
	return map[abi.Kind]string{
		abi.Bool: "a boolean", abi.Int64: "an integer", abi.String: "a string", abi.List: "a list", abi.Node: "a node",
	}[kind]
}

// listing puts names in backticks, with a conjunction before the last. Of many it shows the first few.
func listing(names []string, conjunction string) string {
	const shown = 6
	var items []string
	for _, name := range names[:min(len(names), shown)] {
		items = append(items, "`"+name+"`")
	}
	if len(names) > shown {
		items = append(items, fmt.Sprintf("%d more", len(names)-shown))
	}
	switch last := len(items) - 1; last {
	case -1:
		return "nothing"
	case 0:
		return items[0]
	default:
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
}

// spell names a type in a message. Whether it may be null is never what is wrong with it.
func spell(t abi.Type) string { return t.NotNull().String() }

func fieldNames(fields []abi.Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
