package chains

// queryEdits each drop a part of the query, the outer ones first. A query that is meant to be wrong stays whole, as it
// could lose its flaw.
func queryEdits(t trial) (edits []func(*trial)) {
	if t.expected == expectError || t.expected == expectRefusal {
		return nil
	}
	parts := 0
	rewrite(t.query, func(v any) (any, bool) { parts++; return v, true })
	for i := range parts {
		edits = append(edits, func(t *trial) {
			left := parts - i
			t.query = rewrite(t.query, func(v any) (any, bool) { left--; return v, left != 0 }).(object)
		})
	}
	return edits
}
