package operator

import (
	"github.com/gfqlc/gfqlc/ir/device"
	"github.com/gfqlc/gfqlc/ir/extern"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/ir/logical"
	"github.com/gfqlc/gfqlc/ir/lower/expr"
	"github.com/gfqlc/gfqlc/ir/lower/pipeline"
	"github.com/gfqlc/gfqlc/ir/task"
	"github.com/gfqlc/gfqlc/ir/value"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

// transformed is the state of one call of a column function.
type transformed struct {
	expr.Foreign
	// rows holds the arguments in args. The header of a row without a null among them holds its place in the columns.
	rows *pipeline.Stored
	args []*typed.Var
	// inputs and output hold the addresses of C arrays of count items.
	inputs        []task.Var
	output, count task.Var
}

// Transform stores the rows, lays their arguments out as columns, has whole blocks call the function, and goes on
// with the stored rows.
func (l *Lowerer) Transform(s pipeline.Stream, step *logical.Transform, live logical.Vars) pipeline.Stream {
	t := &transformed{Foreign: expr.Foreign{Env: l.Env, Function: step.Function}, output: l.G.NewVar("output"), count: l.G.NewVar("count")}
	for range step.Args {
		t.args, t.inputs = append(t.args, l.Hidden("argument")), append(t.inputs, l.G.NewVar("input column"))
	}
	t.rows = l.Store(s.Then("", true, func(r *pipeline.Row) {
		for i, arg := range step.Args {
			r.Set(t.args[i], l.Eval(r, arg))
		}
	}), live.With(t.args...), pipeline.Storing{Why: "with the arguments of " + t.Name, Header: 4})
	l.layOutColumns(t)
	l.callWithBlocks(t, step.String())

	return s.From("read the rows with the results of "+t.Name, t.rows.Count.Get, func(r *pipeline.Row, i kernel.U32) {
		t.rows.Load(r, i)
		r.Set(step.Var, l.Unless(t.AnyNull(r.All(t.args)), step.Var.Type, func() value.Value {
			bytes := extern.Bytes(t.Result.Kind)
			return t.FromC(value.At(t.output.Get()).Index(t.rows.At(i).U32(), bytes).Signed(bytes).U64())
		}))
	})
}

func (l *Lowerer) layOutColumns(t *transformed) {
	// Where no argument can be null, a row's place is its number.
	dense := false
	k := pipeline.Sink{Name: "columns", Note: "lay out the columns for " + t.Name}
	k.Take = func(_ *pipeline.Pipe, r *pipeline.Row) (words []value.Value) {
		args := r.All(t.args)
		null := t.AnyNull(args)
		dense = null.IsFalse()
		r.Drop.BreakIf(null)
		for i, arg := range args {
			words = append(words, value.Int(t.ToC(arg.Present(), t.Params[i].Kind).I64()))
		}
		return words
	}
	k.Put = func(p *pipeline.Pipe, words []value.Value, live kernel.Bool) {
		place := p.Item
		if !dense {
			place = device.Take(p.Counter(t.count), live)
		}
		l.B.If(live, func() {
			t.rows.Change(p.Item).Store(place)
			for i, word := range words {
				expr.StoreC(t.inputs[i].Get(), t.Params[i].Kind, place, word.Bits)
			}
		})
	}
	k.Open = func(rows kernel.U64) {
		column := func(of abi.Type) kernel.U64 { return l.Arena.Alloc(rows.Times(uint64(extern.Bytes(of.Kind)))) }
		for i, input := range t.inputs {
			input.Set(column(t.Params[i]))
		}
		t.output.Set(column(t.Result))
		t.count.Set(kernel.Select(l.B.Bool(dense), rows, rows.Like(0)))
	}
	l.Run(pipeline.Stream{}.Restart(t.rows), k)
}

func (l *Lowerer) callWithBlocks(t *transformed, comment string) {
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
			t.Call(append(words, t.output.Get(), t.count.Get(), block.U64(), blocks.U64())...)
		},
		Prepare: func() kernel.U64 {
			threads := b.Threads().U64()
			return t.count.Get().Add(threads).Minus(1).Div(threads)
		},
	})
}
