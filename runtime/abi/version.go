package abi

// Version marks what the compiler writes, and the runtime takes nothing that has another. It is a digest of this
// package's other source files, comments included, since those define most layouts. A test fails until it is.
const Version = "26f74b90755c"
