package ptx_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfqlc/gfqlc/codegen/ptx"
	"github.com/gfqlc/gfqlc/internal/test/golden"
	"github.com/gfqlc/gfqlc/internal/test/kerneltest"
	"github.com/gfqlc/gfqlc/internal/test/testdevice"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/simt"
)

// accepts requires both the device and the assembler to take a module.
func accepts(t *testing.T, text, entry string) {
	t.Helper()
	if _, err := testdevice.Driver(t, simt.Options{}).Load(text, entry); err != nil {
		t.Error(err)
	}
	t.Run("ptxas", func(t *testing.T) { kerneltest.Assemble(t, text) })
}

func TestEveryOperation(t *testing.T) {
	module, err := everyOperation()
	if err != nil {
		t.Fatal(err)
	}
	used := map[kernel.Op]bool{kernel.OpInline: true} // which no finished module has
	for _, f := range module.Funcs {
		f.Body.Walk(func(in *kernel.Instr) { used[in.Op] = true })
	}
	for op := range kernel.OpComment + 1 {
		if !used[op] {
			t.Errorf("the module lacks %s", op)
		}
	}
	text := ptx.Print(module)
	golden.Check(t, "testdata/operations.ptx", text)
	accepts(t, text, "operations")
}

// commented returns a kernel with a text in each place that takes a comment.
func commented(t *testing.T, text string) string {
	t.Helper()
	b, entry := kernel.NewBuilder(), kernel.NewFunc("commented")
	entry.Entry, entry.Comment = true, text
	b.In(entry.Body, func() {
		b.Comment("%s", text)
		b.Barrier()
	})
	module, err := b.Finish(entry)
	if err != nil {
		t.Fatal(err)
	}
	module.Comment = text
	return ptx.Print(module)
}

func TestTextCannotEscapeAComment(t *testing.T) {
	code := func(module string) []string {
		return slices.DeleteFunc(strings.Split(module, "\n"), func(line string) bool {
			return strings.HasPrefix(strings.TrimLeft(line, "\t"), "//")
		})
	}
	texts := []string{
		"a\ntrap;", "a\rtrap;", "a\r\ntrap;\r\n", "a\vtrap;\ftrap;", "a\x00trap;", "a\x1atrap;\x7f", "\n\n",
		"a\u0085trap;\u2028trap;", "名前 😀", "\xff\xfe", "*/ trap; /*", `"`, "#include <a>",
		`a\`, "a\\\ntrap;", "a\\ \t\r\n", `a\\`,
	}
	want := code(commented(t, ""))
	for _, text := range texts {
		module := commented(t, text)
		if got := code(module); !slices.Equal(got, want) {
			t.Errorf("%q changes the code:\n%s", text, module)
		}
		// The driver reads a C string of ASCII, and a preprocessor would join a line that ends in a backslash.
		odd := func(r rune) bool { return r != '\n' && r != '\t' && (r < ' ' || r > '~') }
		if strings.ContainsFunc(module, odd) || strings.Contains(module, "\\\n") {
			t.Errorf("%q is not escaped: %q", text, module)
		}
	}
	accepts(t, commented(t, strings.Join(texts, "\n")), "commented")
}
