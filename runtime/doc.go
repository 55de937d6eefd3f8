// Package runtime loads graphs onto a device and calls compiled queries on them.
//
// Most programs call [Open] and leave the rest to the package that gfqlc generated for them. That package, like
// any loader, fills a [Builder] to get a [Graph], passes a [Query] to [Graph.Call], and reads the [Result].
//
// A Device, a Graph and a Query are safe for concurrent use.
package runtime

// This package is the API, and all that turns Go values into a device's words and back. The packages below internal
// know only words; docs/architecture.md lists them.
