package output

// View returns the same table for another goroutine.
func (t *Table) View() *Table {
	view := *t
	view.slab = nil
	return &view
}
