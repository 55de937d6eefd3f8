package chains

import (
	"slices"

	"github.com/gfqlc/gfqlc/internal/test/reference"
	"github.com/gfqlc/gfqlc/internal/test/reference/lists"
)

// A letScope is the bindings of a Let, inside those of the Lets around it.
type letScope struct {
	bindings Object
	outer    *letScope
}

// lookup evaluates a binding anew. Nothing has an effect, so those that the answer does not need are never run.
func (in *interpreter) lookup(name string, names *letScope) value {
	for ; names != nil; names = names.outer {
		if op := names.bindings.object(name); op != nil {
			in.step()
			return in.operation(op, names)
		}
	}
	panic(fail(reference.ErrUnsupported, "there is no binding `%s`", name))
}

func (in *interpreter) let(op Object, outer *letScope) value {
	bindings := op.object("bindings")
	return in.lookup(op.text("output", LastRun(bindings)), &letScope{bindings, outer})
}

// LastRun names the binding that is the value of a Let: the last to leave a first-in, first-out queue.
func LastRun(bindings Object) (last string) {
	var queue, done []string
	for {
		for _, b := range bindings {
			blocked := slices.ContainsFunc(freeNames(as[Object](b.Value)), func(name string) bool {
				return bindings.Get(name) != nil && !slices.Contains(done, name)
			})
			if !blocked && !slices.Contains(queue, b.Key) {
				queue = append(queue, b.Key)
			}
		}
		if len(done) == len(queue) {
			return last
		}
		last = queue[len(done)]
		done = append(done, last)
	}
}

// freeNames lists the bindings that an operation refers to and does not make.
func freeNames(op Object) (names []string) {
	if op.Tag() == "Ref" {
		return []string{op.text("ref", "")}
	}
	bindings := op.object("bindings")
	for _, b := range bindings {
		names = append(names, lists.Filter(freeNames(as[Object](b.Value)), func(name string) bool { return bindings.Get(name) == nil })...)
	}
	return names
}
