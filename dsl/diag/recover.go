package diag

// Recover turns a panic with a *Diagnostic into an error, when deferred. The back end gives up that way, since
// it reports only the first thing that it cannot do, from however deep.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Diagnostic:
		*err = r
	default:
		panic(r)
	}
}
