package runtime

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Null is a T that may be null. The zero Null is null.
type Null[T any] struct {
	V     T
	Valid bool
}

// Some returns a Null that holds v.
func Some[T any](v T) Null[T] { return Null[T]{V: v, Valid: true} }

// Or returns the value, or fallback if it is null.
func (n Null[T]) Or(fallback T) T {
	if n.Valid {
		return n.V
	}
	return fallback
}

func (n Null[T]) orNil() any {
	if n.Valid {
		return n.V
	}
	return nil
}

// String returns "null", or the value as package fmt prints it.
func (n Null[T]) String() string {
	if n.Valid {
		return fmt.Sprint(n.V)
	}
	return "null"
}

// MarshalJSON writes null or the value.
func (n Null[T]) MarshalJSON() ([]byte, error) {
	// A nil slice is the empty list, and must not come back as null.
	switch v := reflect.ValueOf(n.orNil()); {
	case v.Kind() == reflect.Slice && v.IsNil():
		return []byte("[]"), nil
	case v.Kind() == reflect.Map && v.IsNil():
		return []byte("{}"), nil
	}
	return json.Marshal(n.orNil())
}

// UnmarshalJSON reads null or a value.
func (n *Null[T]) UnmarshalJSON(data []byte) error {
	var v *T
	if err := json.Unmarshal(data, &v); err != nil {
		return err
	}
	*n = Null[T]{}
	if v != nil {
		*n = Some(*v)
	}
	return nil
}
