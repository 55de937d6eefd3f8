package ptx

import (
	"fmt"
	"strconv"

	"github.com/gfqlc/gfqlc/ir/kernel"
)

const allLanes = "0xffffffff"

// syntax is how an operation is written.
type syntax struct {
	name string
	// float replaces name for floats. Without ".rn", ptxas would fuse a multiplication and an addition.
	float string
	// bitwise operations take a width where the others take a type.
	bitwise bool
	// extra operands follow those of the instruction.
	extra []string
}

var syntaxOf = map[kernel.Op]syntax{
	kernel.OpMove:         {name: "mov"},
	kernel.OpSet:          {name: "mov"},
	kernel.OpAdd:          {name: "add", float: "add.rn"},
	kernel.OpSub:          {name: "sub", float: "sub.rn"},
	kernel.OpMul:          {name: "mul.lo", float: "mul.rn"},
	kernel.OpMulHigh:      {name: "mul.hi"},
	kernel.OpDiv:          {name: "div", float: "div.rn"},
	kernel.OpRem:          {name: "rem"},
	kernel.OpMin:          {name: "min"},
	kernel.OpMax:          {name: "max"},
	kernel.OpAnd:          {name: "and", bitwise: true},
	kernel.OpOr:           {name: "or", bitwise: true},
	kernel.OpXor:          {name: "xor", bitwise: true},
	kernel.OpNot:          {name: "not", bitwise: true},
	kernel.OpNeg:          {name: "neg"},
	kernel.OpAbs:          {name: "abs"},
	kernel.OpSqrt:         {name: "sqrt.rn"},
	kernel.OpFloor:        {name: "cvt.rmi.f64"},
	kernel.OpCeil:         {name: "cvt.rpi.f64"},
	kernel.OpTrunc:        {name: "cvt.rzi.f64"},
	kernel.OpRoundEven:    {name: "cvt.rni.f64"},
	kernel.OpFMA:          {name: "fma.rn"},
	kernel.OpShl:          {name: "shl", bitwise: true},
	kernel.OpShr:          {name: "shr"},
	kernel.OpPopCount:     {name: "popc", bitwise: true},
	kernel.OpLeadingZeros: {name: "clz", bitwise: true},
	kernel.OpEq:           {name: "setp.eq"},
	kernel.OpNe:           {name: "setp.ne", float: "setp.neu"},
	kernel.OpLt:           {name: "setp.lt"},
	kernel.OpLe:           {name: "setp.le"},
	kernel.OpGt:           {name: "setp.gt"},
	kernel.OpGe:           {name: "setp.ge"},
	kernel.OpSelect:       {name: "selp"},
	kernel.OpGeneric:      {name: "cvta.shared"},
	kernel.OpAtomicAdd:    {name: "add"},
	kernel.OpAtomicMin:    {name: "min"},
	kernel.OpAtomicMax:    {name: "max"},
	kernel.OpAtomicOr:     {name: "or", bitwise: true},
	kernel.OpAtomicSwap:   {name: "exch", bitwise: true},
	kernel.OpAtomicCAS:    {name: "cas", bitwise: true},
	kernel.OpBallot:       {name: "vote.sync.ballot", bitwise: true, extra: []string{allLanes}},
	kernel.OpShuffle:      {name: "shfl.sync.idx", bitwise: true, extra: []string{"31", allLanes}},
	kernel.OpShuffleUp:    {name: "shfl.sync.up", bitwise: true, extra: []string{"0", allLanes}},
	kernel.OpShuffleXor:   {name: "shfl.sync.bfly", bitwise: true, extra: []string{"31", allLanes}},
	kernel.OpActiveLanes:  {name: "activemask", bitwise: true},
	kernel.OpMatchAmong:   {name: "match.any.sync", bitwise: true},
	kernel.OpShuffleAmong: {name: "shfl.sync.idx", bitwise: true},
	kernel.OpMatch:        {name: "match.any.sync", bitwise: true, extra: []string{allLanes}},
}

func (s syntax) typed(t kernel.Type) string {
	switch {
	case s.bitwise && t != kernel.TypeBool:
		return s.name + ".b" + strconv.Itoa(t.Bits())
	case s.float != "" && t.IsFloat():
		return s.float + "." + t.String()
	}
	return s.name + "." + t.String()
}

// instr prints an instruction that is one line of PTX.
func (p *printer) instr(guard string, in *kernel.Instr) {
	operands := make([]string, 0, len(in.Dst)+len(in.Args)+2)
	for _, o := range in.Dst {
		operands = append(operands, p.operand(o))
	}
	for _, o := range in.Args {
		operands = append(operands, p.operand(o))
	}
	var mnemonic string
	switch op := in.Op; {
	case op == kernel.OpLoad || op == kernel.OpStore || op.IsAtomic():
		mnemonic = access(in)
		operands[len(in.Dst)] = address(operands[len(in.Dst)], in.Access.Offset)
	case op == kernel.OpIndex:
		mnemonic, operands = "mad.wide.u32", []string{operands[0], operands[2], operands[3], operands[1]}
	case op == kernel.OpJoin:
		mnemonic, operands = "mov.b64", []string{operands[0], "{" + operands[1] + ", " + operands[2] + "}"}
	case op == kernel.OpConvert:
		mnemonic = conversion(in.Type, in.Args[0].Type)
	case op == kernel.OpSpecial:
		mnemonic, operands = "mov."+in.Type.String(), append(operands, "%"+in.Text)
	case op == kernel.OpFence:
		mnemonic = "fence.acq_rel." + in.Access.Scope.String()
	case op == kernel.OpSyncWarp:
		mnemonic, operands = "bar.warp.sync", []string{allLanes}
	case op == kernel.OpBarrier:
		// The aligned form, as for __syncthreads. With barrier.sync, an H200 has let part of a divergent warp get a
		// barrier ahead of the rest, which deadlocks the block.
		mnemonic, operands = "bar.sync", []string{"0"}
	case op == kernel.OpSleep:
		mnemonic = "nanosleep.u32"
	default:
		s, known := syntaxOf[op]
		if !known {
			panic(fmt.Sprintf("ptx: %s has no syntax", op))
		}
		mnemonic, operands = s.typed(in.Type), append(operands, s.extra...)
	}
	p.remarked(in.Access.Name, guard+mnemonic, operands...)
}

func address(base string, offset int) string {
	if offset == 0 {
		return "[" + base + "]"
	}
	return "[" + base + "+" + strconv.Itoa(offset) + "]"
}

var spaces = [...]string{
	kernel.Global: ".global", kernel.ReadOnly: ".global.nc", kernel.Shared: ".shared", kernel.Local: ".local", kernel.Generic: "",
}

func access(in *kernel.Instr) string {
	how := spaces[in.Access.Space] + "."
	if in.Access.Order != kernel.Weak {
		how = "." + in.Access.Order.String() + "." + in.Access.Scope.String() + how
	} else if in.Access.Streaming && in.Access.Space == kernel.Global {
		how += "cs."
	}
	t := in.Type
	switch {
	case in.Op == kernel.OpLoad:
		return "ld" + how + t.String()
	case in.Op == kernel.OpStore:
		return "st" + how + t.String()
	case in.Op == kernel.OpAtomicAdd && t == kernel.TypeI64:
		t = kernel.TypeU64 // the same sum, and PTX has only this form
	}
	if len(in.Dst) == 0 {
		return "red" + how + syntaxOf[in.Op].typed(t)
	}
	return "atom" + how + syntaxOf[in.Op].typed(t)
}

func conversion(to, from kernel.Type) string {
	rounding := ""
	switch {
	case to.IsFloat() && (!from.IsFloat() || to.Bits() < from.Bits()):
		rounding = ".rn"
	case from.IsFloat() && !to.IsFloat():
		rounding = ".rzi"
	}
	return "cvt" + rounding + "." + to.String() + "." + from.String()
}
