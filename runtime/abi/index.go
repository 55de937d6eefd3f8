package abi

// Facts about the index on column Index of a table. An index is a hash table whose buckets list rows, counted from 0 in the
// table. A cell's bucket is hash&Mask, by the hash of KeySlots, except that the payload 1<<63 counts as 0. Nulls are in a
// further bucket, so each row is listed once. Rows holds them as uint32, and items n and n+1 of Offsets bound bucket n there.
const (
	NodeIndexMask    BindingKind = "nodeIndexMask"
	NodeIndexOffsets BindingKind = "nodeIndexOffsets"
	NodeIndexRows    BindingKind = "nodeIndexRows"
	RelIndexMask     BindingKind = "relIndexMask"
	RelIndexOffsets  BindingKind = "relIndexOffsets"
	RelIndexRows     BindingKind = "relIndexRows"
)
