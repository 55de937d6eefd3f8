// Package frozen is what an earlier gfqlc generated from frozen.gfql. Users update the runtime without generating
// again, so it must keep running as it is: never edit it or generate it again. A new descriptor version gets a new
// package beside it.
package frozen
