// Package lists has the operations on slices that the reference interpreters and the fuzzers need, and package slices lacks.
package lists

import "slices"

// Map gives what f makes of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Filter gives a copy with only the wanted items.
func Filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// Make gives the results of n calls of f.
func Make[T any](n int, f func() T) []T {
	return Map(make([]struct{}, n), func(struct{}) T { return f() })
}

// Partition splits items into those with the same key, in the order of their first appearance.
func Partition[T any](items []T, key func(T) string) [][]T {
	var parts [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(parts)
			parts = append(parts, nil)
		}
		parts[index[k]] = append(parts[index[k]], item)
	}
	return parts
}
