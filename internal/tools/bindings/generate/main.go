// Command generate writes the Go code for the sources in the current folder; see package bindings.
package main

import (
	"log"

	"github.com/gfqlc/gfqlc/internal/tools/bindings"
)

func main() {
	log.SetFlags(0)
	changes, err := bindings.Compare(".")
	if err == nil {
		err = changes.Apply()
	}
	if err != nil {
		log.Fatal(err)
	}
}
