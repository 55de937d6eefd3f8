package printer

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gfqlc/gfqlc/internal/progress"
	"github.com/gfqlc/gfqlc/runtime"
)

func TestCSVKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "  @SUM(A1)": "'  @SUM(A1)", "\n-2": "\"'\n-2\"", "＝1": "'＝1", "a;=1": `"a;=1"`,
		"007": "'007", "4111111111111111": "'4111111111111111", "1E5": "'1E5", "3-4": "'3-4",
		"42": "42", "0": "0", "a=b": "a=b", "2024-03-31": "2024-03-31",
	} {
		if got := csvCell(runtime.StringValue(text), false); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
		if raw := csvCell(runtime.StringValue(text), true); strings.Trim(raw, `"`) != text {
			t.Errorf("%q: the raw form is %q", text, raw)
		}
	}
	if got := csvCell(runtime.IntValue(-1), false); got != "-1" {
		t.Errorf("a number became %q", got)
	}
}

func TestTablesEscapeControls(t *testing.T) {
	if got, want := escape("é\x1b[2J\u009b\u202e\u2028\t"), `é\x1b[2J\u009b\u202e\u2028\t`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProgress(t *testing.T) {
	draw := func(work func(*progress.Meter)) (drawn string) {
		synctest.Test(t, func(*testing.T) {
			var terminal strings.Builder
			meter := new(progress.Meter)
			meter.Begin("reading", 4<<20)
			stop := Progress(&terminal, meter)
			work(meter)
			stop()
			drawn = terminal.String()
		})
		return drawn
	}
	if drawn := draw(func(*progress.Meter) { time.Sleep(quietTime / 2) }); drawn != "" {
		t.Errorf("a quick load drew %q", drawn)
	}
	const bar = "reading [======                  ]  25% of 4.0 MiB"
	drawn := draw(func(m *progress.Meter) {
		m.Advance(1 << 20)
		time.Sleep(time.Second)
	})
	if want := "\r" + bar + "\r" + strings.Repeat(" ", len(bar)) + "\r"; drawn != want {
		t.Errorf("got %q, want %q", drawn, want)
	}
}
