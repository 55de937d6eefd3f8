package printer

import (
	"errors"
	"io"

	"github.com/gfqlc/gfqlc/internal/ddl"
)

// Schema writes an inferred schema, given as JSON, as the statements that declare it.
func Schema(w io.Writer, schema string) error {
	text, err := ddl.Statements(schema)
	if err != nil {
		return errors.New(escape(err.Error())) // it names a table, and the data chose that name
	}
	_, err = io.WriteString(w, text)
	return err
}
