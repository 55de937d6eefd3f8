package physical

import (
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/ir/logical"
)

// String prints the plan, a step a line, with nested steps indented.
func (p *Plan) String() string {
	lines := map[logical.Op]string{}
	for _, step := range p.steps {
		lines[step.Op] = step.String()
	}
	out := logical.Printer{Describe: func(op logical.Op) string { return lines[op] }}
	for _, e := range p.Constants {
		fmt.Fprintf(&out, "once %s\n", e)
	}
	for _, table := range p.Ahead {
		if table.Set != nil {
			out.Set(table.Set)
		}
	}
	out.Branch(p.Main.Branch, "", "return")
	return out.String()
}

func (s *Step) String() string {
	line := s.Op.String()
	switch op := s.Op.(type) {
	case *logical.Sort:
		if s.Limit != nil {
			return "top-k" + strings.TrimPrefix(line, "sort")
		}
	case *logical.Group:
		if s.Limit != nil {
			return line + ", up to the limit"
		} else if s.Dense {
			return line + ", in an array"
		}
	case *logical.Repeat:
		if search := SearchFor(op); search == TwoEnded || search == Guided {
			return line + " from both ends"
		}
	}
	return line
}
