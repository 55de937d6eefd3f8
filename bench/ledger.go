package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gfqlc/gfqlc/bench/payments"
	"github.com/gfqlc/gfqlc/internal/crash"
	"github.com/gfqlc/gfqlc/runtime"
)

// A ledger is the columns of a graph of accounts and random transfers. Keys do not count up, so they need a hash table, and
// every account has a name of its own. Amounts are quarters, which sum exactly.
type ledger struct {
	ids                   []int64
	nameEnds              []int32
	names                 []byte
	sources, targets, ats []int64
	amounts               []float64
	totals                totals
}

const (
	ledgerStart = 1_700_000_000_000_000
	ledgerSpan  = 1 << 45
)

var ledgerMiddle = time.UnixMicro(ledgerStart + ledgerSpan/2)

func accountID(account int) int64 { return 1000 + 3*int64(account) }

// accountName differs for each account, and new names fall among the old.
func accountName(id int64) string {
	return "acct-" + strconv.FormatUint(uint64(uint32(id)*2654435761), 36)
}

// transferAt returns a random transfer among so many accounts.
func transferAt(i, accounts int) (source, target int64, amount float64, at int64) {
	return accountID(stream(21).below(i, accounts)), accountID(stream(22).below(i, accounts)),
		float64(stream(23).below(i, 40_000)) / 4, ledgerStart + int64(stream(24).below(i, ledgerSpan))
}

// totals is the answer of the query Totals.
type totals struct {
	transfers, ends, early int64
	amounts                float64
}

func (t *totals) add(source, target int64, amount float64, at int64) {
	t.join(totals{1, source%1009*(target%997) + int64(len(accountName(target))), 0, amount * float64(source%7)})
	if at < ledgerStart+ledgerSpan/2 {
		t.early += target % 13
	}
}

func (t *totals) join(other totals) {
	*t = totals{t.transfers + other.transfers, t.ends + other.ends, t.early + other.early, t.amounts + other.amounts}
}

func newLedger(transfers int) *ledger {
	l := &ledger{ids: make([]int64, transfers/16), nameEnds: []int32{0}, amounts: make([]float64, transfers)}
	l.sources, l.targets, l.ats = make([]int64, transfers), make([]int64, transfers), make([]int64, transfers)
	for account := range l.ids {
		l.ids[account] = accountID(account)
		l.names = append(l.names, accountName(l.ids[account])...)
		l.nameEnds = append(l.nameEnds, int32(len(l.names)))
	}
	var mu sync.Mutex
	inRuns(transfers, func(from, to int) {
		var sums totals
		for i := from; i < to; i++ {
			l.sources[i], l.targets[i], l.amounts[i], l.ats[i] = transferAt(i, len(l.ids))
			sums.add(l.sources[i], l.targets[i], l.amounts[i], l.ats[i])
		}
		mu.Lock()
		defer mu.Unlock()
		l.totals.join(sums)
	})
	return l
}

// build gives the builder whole columns.
func (l *ledger) build(ctx context.Context, d device) (*runtime.Graph, error) {
	b, err := runtime.NewBuilder(payments.Schema())
	if err != nil {
		return nil, err
	}
	accounts := b.Nodes("Account")
	accounts.Column("id").Fill(runtime.ArrayOf(l.ids))
	accounts.Column("name").Fill(runtime.Array{Format: "u", Len: len(l.ids), Offsets: runtime.ArrayOf(l.nameEnds).Values, Values: runtime.Buffer{Host: l.names}})
	accounts.EndRows(len(l.ids))
	l.fillTransfers(b)
	return b.Build(ctx, d.Device)
}

func (l *ledger) fillTransfers(b *runtime.Builder) {
	transfers, ats := b.Relationships("Transfer", "Account", "Account"), runtime.ArrayOf(l.ats)
	ats.Format = "tsu:"
	transfers.Source().Fill(runtime.ArrayOf(l.sources))
	transfers.Target().Fill(runtime.ArrayOf(l.targets))
	transfers.Column("amount").Fill(runtime.ArrayOf(l.amounts))
	transfers.Column("at").Fill(ats)
	transfers.EndRows(len(l.sources))
}

// writeParquet writes both tables with Snappy, in groups of a million rows as pyarrow does.
func (l *ledger) writeParquet(folder string) error {
	names := make([]parquet.ByteArray, len(l.ids))
	for i := range names {
		names[i] = l.names[l.nameEnds[i]:l.nameEnds[i+1]]
	}
	integer := schema.NewIntLogicalType(64, true)
	return errors.Join(
		writeParquet(filepath.Join(folder, "accounts.parquet"), len(l.ids), parquetColumnOf("id", integer, parquet.Types.Int64, l.ids),
			parquetColumnOf("name", schema.StringLogicalType{}, parquet.Types.ByteArray, names)),
		writeParquet(filepath.Join(folder, "transfers.parquet"), len(l.sources),
			parquetColumnOf("source", integer, parquet.Types.Int64, l.sources), parquetColumnOf("target", integer, parquet.Types.Int64, l.targets),
			parquetColumnOf("amount", schema.NoLogicalType{}, parquet.Types.Double, l.amounts),
			parquetColumnOf("at", schema.NewTimestampLogicalType(true, schema.TimeUnitMicros), parquet.Types.Int64, l.ats)))
}

// A parquetColumn is an optional one, without nulls.
type parquetColumn struct {
	node  schema.Node
	write func(to file.ColumnChunkWriter, first int, present []int16) error
}

func parquetColumnOf[T any](name string, logical schema.LogicalType, physical parquet.Type, values []T) parquetColumn {
	node := schema.MustPrimitive(schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Optional, logical, physical, -1, -1))
	return parquetColumn{node, func(to file.ColumnChunkWriter, first int, present []int16) error {
		_, err := to.(interface {
			WriteBatch(values []T, definitions, repetitions []int16) (int64, error)
		}).WriteBatch(values[first:][:len(present)], present, nil)
		return err
	}}
}

// writeParquet encodes the columns of a group side by side.
func writeParquet(path string, rows int, columns ...parquetColumn) error {
	const groupRows = 1 << 20
	var fields schema.FieldList
	for _, c := range columns {
		fields = append(fields, c.node)
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false))
	w := file.NewParquetWriter(out, schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)), file.WithWriterProps(properties))
	present, errs := slices.Repeat([]int16{1}, groupRows), make([]error, len(columns))
	for first := 0; first < rows && errors.Join(errs...) == nil; first += groupRows {
		group, err := w.AppendBufferedRowGroupChecked()
		if err != nil {
			return errors.Join(err, w.Close())
		}
		crash.Each(len(columns), func(i int) {
			var to file.ColumnChunkWriter
			if to, errs[i] = group.Column(i); errs[i] == nil {
				errs[i] = columns[i].write(to, first, present[:min(groupRows, rows-first)])
			}
		})
	}
	return errors.Join(append(errs, w.Close())...)
}

// checkTotals compares the answer of Totals with the host's.
func checkTotals(row payments.TotalsRow, err error, want totals) error {
	if got := (totals{row.Transfers, row.Ends, row.Early, row.Amounts}); err == nil && got != want {
		return fmt.Errorf("the totals are %+v, and the host has %+v", got, want)
	}
	return err
}

func (t totals) check(ctx context.Context, g *payments.Graph) error {
	row, err := g.Totals(ctx, payments.TotalsParams{Middle: ledgerMiddle})
	return checkTotals(row, err, t)
}

// checkUntyped is check for a graph that the runtime's own builder made.
func (t totals) checkUntyped(ctx context.Context, g *runtime.Graph) error {
	result, err := g.Call(ctx, payments.TotalsQuery, runtime.TimestampValue(ledgerMiddle))
	if err != nil {
		return err
	}
	defer result.Close()
	cell := func(column int) runtime.Cell { return result.Cell(0, column) }
	return checkTotals(payments.TotalsRow{Transfers: cell(0).Int(), Ends: cell(1).Int(), Amounts: cell(2).Float(), Early: cell(3).Int()}, nil, t)
}
