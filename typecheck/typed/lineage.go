package typed

// FrameColumn names a column of a data frame.
type FrameColumn struct {
	OfEdges bool   `json:"of_edges"`
	Name    string `json:"name"`
}

// Lineage says how a column of a result comes from those of data frames.
type Lineage struct {
	// Through is empty if the values are cells of the one column that it reads. Else it is an [AggregateFunc], or one of
	// the constants below.
	Through string `json:"through"`
	// Grouped is set if the column is a key of a group.
	Grouped bool          `json:"grouped"`
	Reads   []FrameColumn `json:"reads"`
}

// What else a column can come through.
const (
	ThroughExpression = "expression"
	ThroughLabels     = "labels"
	// ThroughNodeKeys to ThroughEdgeProperties are `keys` and `properties`.
	ThroughNodeKeys       = "node keys"
	ThroughEdgeKeys       = "edge keys"
	ThroughNodeProperties = "node properties"
	ThroughEdgeProperties = "edge properties"
	// ThroughMapProperties is `properties` of anything else.
	ThroughMapProperties = "map properties"
	// ThroughStep is the bare name of a chain's step, which is a map of its columns.
	ThroughStep = "step"
)
