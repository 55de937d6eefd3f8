package lower

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/extern"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// transformed is the state of one call of a column function.
type transformed struct {
	foreign
	// rows holds the arguments in args. The header of a row without a null among them holds its place in the columns.
	rows *stored
	args []*typed.Var
	// inputs and output hold the addresses of C arrays of count items.
	inputs        []task.Var
	output, count task.Var
}

// transform stores the rows, lays their arguments out as columns, has whole blocks call the function, and goes on
// with the stored rows.
func (l *lowerer) transform(s stream, step *logical.Transform, live logical.Vars) stream {
	t := &transformed{foreign: foreign{l.Env, step.Function}, output: l.G.NewVar("output"), count: l.G.NewVar("count")}
	for range step.Args {
		t.args, t.inputs = append(t.args, l.hidden("argument")), append(t.inputs, l.G.NewVar("input column"))
	}
	t.rows = l.store(s.then("", true, func(r *row) {
		for i, arg := range step.Args {
			r.set(t.args[i], l.eval(r, arg))
		}
	}), live.With(t.args...), storing{why: "with the arguments of " + t.Name, header: 4})
	l.layOutColumns(t)
	l.callWithBlocks(t, step.String())

	return s.from("read the rows with the results of "+t.Name, t.rows.Count.Get, func(r *row, i kernel.U32) {
		t.rows.load(r, i)
		r.set(step.Var, l.Unless(t.anyNull(r.all(t.args)), step.Var.Type, func() value.Value {
			bytes := extern.Bytes(t.Result.Kind)
			return t.fromC(value.At(t.output.Get()).Index(t.rows.At(i).U32(), bytes).Signed(bytes).U64())
		}))
	})
}

func (l *lowerer) layOutColumns(t *transformed) {
	// Where no argument can be null, a row's place is its number.
	dense := false
	k := sink{name: "columns", note: "lay out the columns for " + t.Name}
	k.take = func(_ *pipe, r *row) (words []value.Value) {
		args := r.all(t.args)
		null := t.anyNull(args)
		dense = null.IsFalse()
		r.drop.BreakIf(null)
		for i, arg := range args {
			words = append(words, value.Int(t.toC(arg.Present(), t.Params[i].Kind).I64()))
		}
		return words
	}
	k.put = func(p *pipe, words []value.Value, live kernel.Bool) {
		place := p.item
		if !dense {
			place = device.Take(p.Counter(t.count), live)
		}
		l.B.If(live, func() {
			t.rows.Change(p.item).Store(place)
			for i, word := range words {
				storeC(t.inputs[i].Get(), t.Params[i].Kind, place, word.Bits)
			}
		})
	}
	k.open = func(rows kernel.U64) {
		column := func(of abi.Type) kernel.U64 { return l.arena.Alloc(rows.Times(uint64(extern.Bytes(of.Kind)))) }
		for i, input := range t.inputs {
			input.Set(column(t.Params[i]))
		}
		t.output.Set(column(t.Result))
		t.count.Set(kernel.Select(l.B.Bool(dense), rows, rows.Like(0)))
	}
	l.run(stream{}.restart(t.rows), k)
}

func (l *lowerer) callWithBlocks(t *transformed, comment string) {
	b := l.B
	l.G.AddBlocks(task.BlockTask{
		Name: "transform", Comment: comment,
		Body: func(_ *task.Warp, block, blocks kernel.U32) {
			var words []kernel.U64
			for _, input := range t.inputs {
				words = append(words, input.Get())
			}
			t.output.Touch()
			b.SyncWarp() // __syncthreads is an aligned barrier, which a warp must reach as one
			t.call(append(words, t.output.Get(), t.count.Get(), block.U64(), blocks.U64())...)
		},
		Prepare: func() kernel.U64 {
			threads := b.Threads().U64()
			return t.count.Get().Add(threads).Minus(1).Div(threads)
		},
	})
}
