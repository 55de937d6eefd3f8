package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

// The Internal functions of collections and elements.
const (
	// Merge is behind a map projection that has ".*".
	Merge = "merge"
	// Extent is behind isEmpty, whose name it bears for the sake of errors at run time.
	Extent    = "isEmpty"
	TableName = "table name"
)

var lists = []*Function{
	{
		Name: "size", Aliases: []string{"char_length", "character_length"}, Example: "size('née') = 3",
		Help:      "Counts the items of a list, the code points of a string or the bytes of a BLOB.",
		Overloads: []Overload{on("size_list", anInt, abi.List), on("size_string", anInt, abi.String), on("size_blob", anInt, abi.Blob)},
	},
	{Name: "isEmpty", Example: "isEmpty([])", Help: "Tests whether a list, a string or a map has nothing in it."},
	{
		Name: "head", Example: "head([1, 2]) = 1", Help: "Gives the first item, or null if there is none.",
		Overloads: []Overload{on("head_list", anItem, abi.List)},
	},
	{
		Name: "last", Example: "last([1, 2]) = 2", Help: "Gives the last item, or null if there is none.",
		Overloads: []Overload{on("last_list", anItem, abi.List)},
	},
	{Name: "tail", Example: "tail([1, 2]) = [2]", Help: "Gives all items but the first."},
	{
		Name: "reverse", Example: "reverse([1, 2]) = [2, 1]", Help: "Reverses a list, or the code points of a string.",
		Overloads: []Overload{on("reverse_list", theFirst, abi.List), on("reverse_string", aString, abi.String)},
	},
	{
		Name: "range", Example: "range(1, 7, 3) = [1, 4, 7]", Defaults: []int64{1},
		Help:      "Lists the integers from a start through an end, by a step that must not be 0.",
		Overloads: []Overload{failing("range_int", always(abi.ListOf(abi.Of(abi.Int64))), abi.Int64, abi.Int64, abi.Int64)},
	},
	{
		Name: Merge, Form: Internal, Help: "Gives the entries of two maps; the second wins.",
		Overloads: []Overload{on("merge_map", aMap, abi.Map, abi.Map)},
	},
	{
		Name: Extent, Form: Internal, Help: "Is size, and also counts the entries of a map.",
		Overloads: []Overload{on("size_list", anInt, abi.List), on("size_string", anInt, abi.String), on("size_map", anInt, abi.Map)},
	},
}

var elements = []*Function{
	{
		Name: "keys", Example: "keys(n) = ['name']",
		Help: "Lists the keys of a map, or the properties of a node or a relationship that are not null.",
		Overloads: []Overload{
			on("keys_map", someTexts, abi.Map), on("keys_node", someTexts, abi.Node), on("keys_rel", someTexts, abi.Rel),
		},
	},
	{
		Name: "properties", Example: "properties(r) = {since: 1833}",
		Help: "Gives a map of the properties that are not null. A map is given unchanged.",
		Overloads: []Overload{
			on("properties_map", theFirst, abi.Map), opening("properties_node", aMap, abi.Node), opening("properties_rel", aMap, abi.Rel),
		},
	},
	{
		Name: "labels", Example: "labels(n) = ['Person']", Help: "Lists the labels of a node.",
		Overloads: []Overload{on("labels_node", someTexts, abi.Node)},
	},
	{
		Name: "type", Example: "type(r) = 'KNOWS'", Help: "Gives the type of a relationship.",
		Overloads: []Overload{on("type_rel", aString, abi.Rel)},
	},
	{
		Name: TableName, Form: Internal, Help: "Gives the name of a node's table.",
		Overloads: []Overload{on("type_node", aString, abi.Node)},
	},
	{
		Name: "id", Example: "id(n) <> id(m)",
		Help:      "Gives a number that tells a node from other nodes, or a relationship from others, in one loaded graph.",
		Overloads: []Overload{on("id_node", anInt, abi.Node), on("id_rel", anInt, abi.Rel)},
	},
	{
		Name: "startNode", Example: "startNode(r) = n", Help: "Gives the node that a relationship leaves.",
		Overloads: []Overload{on("start_node_rel", anEndpoint(func(p abi.Pair) int { return p.From }), abi.Rel)},
	},
	{
		Name: "endNode", Example: "endNode(r) = m", Help: "Gives the node that a relationship enters.",
		Overloads: []Overload{on("end_node_rel", anEndpoint(func(p abi.Pair) int { return p.To }), abi.Rel)},
	},
	{
		Name: "length", Example: "length(p) = 1", Help: "Counts the relationships of a path.",
		Overloads: []Overload{on("length_path", anInt, abi.Path)},
	},
	{
		Name: "nodes", Example: "nodes(p) = [n, m]", Help: "Lists the nodes of a path.",
		Overloads: []Overload{on("nodes_path", listOfAll(abi.Node), abi.Path)},
	},
	{
		Name: "relationships", Example: "relationships(p) = [r]", Help: "Lists the relationships of a path.",
		Overloads: []Overload{on("relationships_path", listOfAll(abi.Rel), abi.Path)},
	},
}
