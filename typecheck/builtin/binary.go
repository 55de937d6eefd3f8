package builtin

import "github.com/gfqlc/gfqlc/runtime/abi"

// FoldUUID is the Internal function that fits a value for a comparison with a UUID.
const FoldUUID = "fold UUID"

var binaries = []*Function{
	{
		Name: "uuid", Example: "uuid('123E4567E89B12D3A456426614174000') = '123e4567-e89b-12d3-a456-426614174000'",
		Help:      "Makes a UUID from its 32 digits in either case, with the usual dashes or none, and optionally in braces.",
		Overloads: []Overload{failing("uuid_string", aUUID, abi.String)},
	},
	{
		Name: "randomUUID", Example: "size(randomUUID()) = 36", Help: "Gives a new UUID of version 4, each time. It is no secret.",
		Overloads: []Overload{{ID: "random_uuid", Result: aUUID, Volatile: true}},
	},
	{
		Name: "blob", Example: `size(blob('a\\xFF')) = 2`, Help: `Makes a BLOB from the bytes of a string, in which \xAB stands for one byte.`,
		Overloads: []Overload{failing("blob_string", always(abi.Of(abi.Blob)), abi.String)},
	},
	internal(FoldUUID, "Gives a string that spells a UUID in the usual form, and any other value as it is.",
		on("fold_uuid_string", aString, abi.String), on("fold_uuid_any", theFirst, abi.Any)),
}
