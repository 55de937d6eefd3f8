package gfqlc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gfqlc/gfqlc/codegen/gobind"
	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/ir/lower"
	"github.com/gfqlc/gfqlc/ir/physical"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/genimpl"
)

// chooseResident settles which queries share the resident kernel, and compiles nothing. They keep the order of the
// sources, so that the order of the names does not change the kernel.
func (p *Program) chooseResident(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(p.queries, func(q *Query) bool { return q.Name() == name }) {
			return fmt.Errorf("%w `%s` among the resident ones", ErrUnknownQuery, name)
		}
	}
	var plans []*physical.Plan
	var texts []ptx.Query
	var served []*runtime.Query
	for _, q := range p.queries {
		if names == nil || slices.Contains(names, q.Name()) {
			plans, served = append(plans, q.kernel.plan), append(served, q.callable)
			texts = append(texts, ptx.Query{Name: q.Name(), Text: q.checked.Span})
		}
	}
	if len(plans) == 0 {
		return nil
	}
	compile := sync.OnceValues(func() (*gobind.Resident, error) {
		module, descriptor, err := lower.Resident(plans)
		if d, ok := errors.AsType[*diag.Diagnostic](err); ok && isLimit(d) {
			return nil, fmt.Errorf("the resident kernel: %w: %s; choose fewer queries for it, or none",
				runtime.ErrLimit, strings.TrimPrefix(d.Message, "limit exceeded: "))
		} else if err != nil {
			return nil, fmt.Errorf("compiling the resident kernel: %w", err)
		}
		return &gobind.Resident{Descriptor: descriptor, PTX: ptx.PrintRelative(module, texts...)}, nil
	})
	p.resident = compile
	genimpl.SetResidentKernel(func() (descriptor, ptx string, err error) {
		kernel, err := compile()
		if err != nil {
			return "", "", err
		}
		return encode(kernel.Descriptor), kernel.PTX, nil
	}, served...)
	return nil
}
