package lower_test

import (
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/internal/test/querytest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

const (
	ledgerSchema = `
		CREATE NODE TABLE Sale(id UUID PRIMARY KEY, price DECIMAL(18, 2), rate DECIMAL(38, 20), at TIMESTAMP_NS('America/New_York'),
			took INTERVAL_NS, small UINT8 DEFAULT 255, n SERIAL, extra VARIANT, place STRUCT(x DECIMAL(4, 1)), stock MAP(STRING, INT32));
		CREATE NODE TABLE Hash(id UINT64 PRIMARY KEY);`
	ledgerData = `CREATE
		(:Sale {id: '0A1B2C3D-0000-4000-8000-00000000ABCD', price: decimal(90071992547409.93), rate: 0.1, at: datetime('2024-01-01T03:00Z'),
			took: duration('PT0.000000001S'), extra: decimal('1.0')}),
		(:Sale {id: '00000000000000000000000000000002', price: -0.1, rate: decimal('1e17'), at: datetime('2024-07-01T04:00Z'), took: duration('P1M'), extra: 1}),
		(:Sale {id: '00000000000000000000000000000003', price: -0.1, small: 7, extra: 2.5}),
		(:Sale {id: '00000000000000000000000000000004', extra: decimal('2.50')}),
		(:Hash {id: decimal('18446744073709551615')}), (:Hash {id: 5})`
)

func TestExtendedTypes(t *testing.T) {
	device := testdevice.Open(t, testdevice.Options{CPU: simt.Options{Check: true}})
	for query, want := range map[string]string{
		"MATCH (s:Sale) RETURN [sum(s.price), avg(s.price), min(s.price), sum(DISTINCT s.price), sum(s.rate), sum(s.price * 1.5 + s.small), count(s.rate)]": "" +
			"[90071992547409.73, 30023997515803.243333333333, -0.10, 90071992547409.83, 100000000000000000.10000000000000000000, 135107988821631.595, 2]",
		"MATCH (s:Sale) WITH coalesce(s.price, 1.125) AS p, count(*) AS n ORDER BY p RETURN [collect([p, n]), sum(p)]": "" +
			"[[[-0.10, 2], [1.125, 1], [90071992547409.93, 1]], 90071992547410.955]",
		"MATCH (s:Sale) RETURN [sum(s.took), avg(s.took), max(s.at), min(s.at).day, max(s.at.hour), sum(s.n)]": "" +
			"[P1MT0.000000001S, P15DT5H14M33S, 2024-07-01T00:00-04:00[America/New_York], 31, 22, 6]",
		"MATCH (s:Sale) RETURN [count(DISTINCT s.extra), sum(s.extra), sum(CASE WHEN s.n <> 2 THEN s.extra END), avg(s.extra)]": "[2, 7.0, 4.50, 1.75]",
		"MATCH (s:Sale) WITH s.price AS p, s.at AS at, count(DISTINCT s.price) AS n ORDER BY at, p DESC RETURN collect([p, at.hour, n])": "" +
			"[[90071992547409.93, 22, 1], [-0.10, 0, 1], [null, null, 0], [-0.10, null, 1]]",
		"WITH [0.1, decimal('0.2')] AS xs RETURN [reduce(s = 0.0, x IN xs | s + x), reduce(s = 0.0, x IN [0.1, 0.2] | s + x)]": "[0.3, 0.30000000000000004]",
		"MATCH (s:Sale) WITH s, [s.at, 1, null][s.n * 0] AS x WHERE x = s.at AND NOT x > s.at AND s.at IN [x, 'a'] AND [x, 1][1] <> s.at " +
			"RETURN count(*) > 0 AND count(*) = COUNT { MATCH (t:Sale) WHERE t.at IS NOT NULL }": "true",
		"MATCH (h:Hash) RETURN h.id ORDER BY h.id DESC":                                                "18446744073709551615; 5",
		"MATCH (s:Sale), (t:Sale) WHERE s.price = t.n * 0 - 0.1 AND s.price = t.price RETURN count(*)": "4",
		"MATCH (s:Sale {id: '0a1b2c3d00004000800000000000ABCD'}) WHERE s.at = datetime('2024-01-01T04:00+01:00') AND s.at IN [datetime('2024-01-01T03Z')] " +
			"AND s.price IN [1, 90071992547409.93] AND s.id IN [toUpper(s.id)] RETURN [s.place.x, s.stock.apples, s.small]": "[null, null, 255]",
		"UNWIND [decimal('18446744073709551615.0'), -1, 5.0, 5.5] AS k MATCH (h:Hash {id: k}) RETURN [min(h.id), max(h.id), count(*)]": "[5, 18446744073709551615, 2]",
		"UNWIND [datetime('2024T01+01'), date('2020'), datetime('2024'), 3, datetime('2024T00:00:00.000000001') - duration('PT0.000000001S'), " +
			"localtime('12'), decimal('2.5'), blob('a'), 2.0] AS x WITH DISTINCT x ORDER BY x RETURN collect(x)": "" +
			"[a, 2024-01-01T00:00Z, 2024-01-01T01:00+01:00, 2020-01-01, 12:00, 2.0, 2.5, 3]",
	} {
		got := querytest.Case{Schema: ledgerSchema, Data: ledgerData, Query: query}.Must(t, device.Device).Lines()
		if strings.Join(got, "; ") != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}

// Decimals and zones cost nothing where a query does not meet them, even though its schema has them and it computes with ANY.
func TestKernelsHoldOnlyTheTypesThatTheyMeet(t *testing.T) {
	const query = "MATCH (s:Sale) UNWIND [s.n, 'a', 0.5] AS x RETURN x + x, toString(x), x.hour ORDER BY x"
	lines := func(schema string) int {
		compiled, err := querytest.Case{Schema: schema, Query: query}.Compile()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Count(compiled.PTX(), "\n")
	}
	if with, without := lines(ledgerSchema), lines("CREATE NODE TABLE Sale(n SERIAL); CREATE NODE TABLE Hash(id INT64);"); with != without {
		t.Errorf("the kernel has %d lines, but %d without the other columns", with, without)
	}
}
