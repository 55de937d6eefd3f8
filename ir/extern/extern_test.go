package extern_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfqlc/gfqlc/dsl/source"
	"github.com/gfqlc/gfqlc/ir/extern"
	"github.com/gfqlc/gfqlc/ir/kernel"
	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/typecheck/typed"
)

const header = ".version 7.0\n.target sm_75\n.address_size 64\n"

var (
	double = abi.Of(abi.Double)
	int32s = abi.Of(abi.Int32)
)

func declare(ptx, name string, result abi.Type, params ...abi.Type) *typed.Function {
	return &typed.Function{Name: name, Params: params, Result: result, PTX: &source.File{Name: "user.ptx", Text: ptx}}
}

func column(f *typed.Function) *typed.Function {
	f.Column = true
	return f
}

// withBody declares a function without parameters, after other declarations.
func withBody(declarations, body string) *typed.Function {
	return declare(header+declarations+"\n.func (.param .b32 r) f()\n{\n"+body+"\n}\n", "f", int32s)
}

func link(t *testing.T, f *typed.Function) *kernel.Linked {
	t.Helper()
	linked, problem := extern.Link(f)
	if problem != nil {
		t.Fatal(problem)
	}
	return linked
}

func TestRefusals(t *testing.T) {
	nvcc := readFile(t, "functions.ptx")
	for _, c := range []struct {
		f             *typed.Function
		message, help string
	}{
		{
			declare(nvcc, "absent", double, abi.ListOf(abi.Of(abi.Float)), abi.Of(abi.String), abi.Of(abi.Bool)),
			"`user.ptx` defines no device function `absent`",
			`extern "C" __device__ double absent(const float *arg1, int arg1_length, const char *arg2, int arg2_length, bool arg3)`,
		},
		{declare(nvcc, "mangled", double, double), "no device function", `C++ has mangled its name; define it as ` + "`" + `extern "C"`},
		{withBody(".func (.reg .b32 a;) g() { ret; }", "call g;"), "the declaration of `g` cannot be made out", "nvcc"},
		{withBody(".global:p;", "ld.u32 %r, [p];"), "the declaration of `p` cannot be made out", "nvcc"},
		{declare(nvcc, "launched", double), "no device function", "it is `__global__`"},
		{declare(nvcc, "Third", double), "no device function", "did you mean `third`?"},
		{declare(nvcc, "elsewhere", double, double), "no device function", "-rdc=true"},
		{declare(nvcc, "state", double), "no device function", "define it as"},
		{declare(nvcc, "third", double), "it takes 1 parameter, not 0", "double third()"},
		{declare(nvcc, "third", double, double), "parameter 1 is 32 bits wide, not `double arg1`", "double third(double arg1)"},
		{declare(nvcc, "third", double, abi.Of(abi.Float)), "the result is 32 bits wide, not `double`", ""},
		{
			column(declare(nvcc, "third", abi.Of(abi.Int8), double)), "it takes 1 parameter, not 5",
			"void third(const double *arg1, int8_t *out, int rows, int block, int blocks)",
		},
		{declare(header+".func f() {}", "f", double), "it returns 0 values, not 1", ""},
		{declare(header+".func (.param .align 8 .b8 r[8]) f() {}", "f", double), "the result is a struct", ""},
		{declare(readFile(t, "written.ptx"), "plus_state", double, abi.Of(abi.Int64)), "parameter 1 is a `.f64`, not `int64_t arg1`", ""},

		{declare(nvcc, "incomplete", double, double), "`incomplete` needs `elsewhere`, which `user.ptx` does not define", "same source file"},
		{declare(nvcc, "noisy", int32s), "needs `vprintf`", "cannot call `printf`"},
		{declare(nvcc, "dynamic", int32s, int32s), "needs `slots`", "no dynamic shared memory"},
		{declare(nvcc, "waits", int32s), "waits for its block", "`COLUMN`"},
		{withBody("", "@!p call (x), advance, (y);"), "needs `advance`", ""},
		{withBody(".func g() { @p exit; }", "call g;"), "ends its thread", ""},
		{withBody(".func (.reg .b32 a, .reg .b32 b) g() {}", "call (x, y), g;"), "`g` has several results", ""},
		{withBody(".func g(.reg .pred p) {}", "call g, (q);"), "passes a predicate", ""},

		{declare("", "f", double), "expected the like of `.version 7.0`, found the end of the file", "nvcc -ptx"},
		{declare(readFile(t, "functions.cu"), "f", double), "found `#`", "nvcc -ptx"},
		{declare("\x7fELF", "f", double), "the byte 0x7f is no PTX", ""},
		{declare(strings.Replace(header, "64", "32", 1), "f", double), "expected `.address_size 64`", ""},
		{withBody("", "{"), "this `{` is not closed", ""},
		{withBody("", "/*"), "the comment does not end", ""},
		{withBody(`.file 1 "a`, ""), "the string does not end", ""},
		{withBody(".global .b8;", ""), "the variable has no name", ""},
		{withBody(".global .b8 f;", ""), "`f` is defined twice", ""},
	} {
		d := extern.Check(c.f)
		if d == nil || !strings.Contains(d.Message, c.message) || !strings.Contains(d.Help, c.help) {
			t.Errorf("got %v\nwant %q with the help %q", d, c.message, c.help)
		}
	}
}

var renamed = regexp.MustCompile(`user_[0-9a-f]{12}_([\w$]+)`)

func TestLinkTakesOnlyWhatIsNeeded(t *testing.T) {
	nvcc := readFile(t, "functions.ptx")
	tables := withBody(".func g() {} .func h() {} .global .u64 inner = g; .global .u64 outer[1] = {generic(inner)};", "ld.u64 %d, [outer];")
	for f, want := range map[*typed.Function][]string{
		declare(nvcc, "lookup", double, int32s): {"advance", "lookup", "state"},
		declare(nvcc, "answer", int32s):         {"answer"},
		tables:                                  {"f", "g", "inner", "outer"},
	} {
		text := strings.Join(link(t, f).Parts, "\n")
		var names []string
		for _, groups := range renamed.FindAllStringSubmatch(text, -1) {
			names = append(names, groups[1])
		}
		if diff := cmp.Diff(want, slices.Compact(slices.Sorted(slices.Values(names)))); diff != "" {
			t.Error(f.Name, diff)
		}
		if dropped := regexp.MustCompile(`\.loc\s|\.file|\.section|\.visible|//`).FindString(text); dropped != "" {
			t.Errorf("%s keeps %q", f.Name, dropped)
		}
	}
}

func TestLinkIgnoresLineEndingsAndTheFilesName(t *testing.T) {
	nvcc := readFile(t, "functions.ptx")
	moved := declare(strings.ReplaceAll(nvcc, "\n", "\r\n"), "lookup", double, int32s)
	moved.PTX.Name = "elsewhere/other.ptx"
	if diff := cmp.Diff(link(t, declare(nvcc, "lookup", double, int32s)), link(t, moved)); diff != "" {
		t.Error(diff)
	}
}

func TestLinkAvoidsTheReadOnlyCache(t *testing.T) {
	text := strings.Join(link(t, withBody("", "ld.global.nc.L1::no_allocate.f32 %f, [%d];")).Parts, "")
	if !strings.Contains(text, "ld.global.L1::no_allocate.f32 %f, [%d];") {
		t.Error(text)
	}
}

func TestLevels(t *testing.T) {
	level := kernel.Level{Major: 7, Arch: 75}
	for _, c := range []struct {
		header string
		want   kernel.Level
	}{
		{".version 6.5 .target sm_52", kernel.Level{Major: 7, Arch: 75}},
		{".version 7.8 .target sm_90, debug", kernel.Level{Major: 7, Minor: 8, Arch: 90}},
		{".version 8.0 .target sm_90a", kernel.Level{Major: 8, Arch: 90, Variant: "a"}},
		{".version 7.8 .target sm_90", kernel.Level{Major: 8, Arch: 90, Variant: "a"}},
		{".version 8.7 .target sm_100", kernel.Level{Major: 8, Minor: 7, Arch: 100}},
	} {
		f := declare(c.header+" .address_size 64 .func (.reg .b32 r) f() {}", "f", int32s)
		if level = level.Max(link(t, f).Needs); level != c.want {
			t.Errorf("after %s: got %+v, want %+v", c.header, level, c.want)
		}
	}
}

// FuzzLink holds that any text gives a report that can be shown, or parts that can be linked again.
func FuzzLink(f *testing.F) {
	f.Add(strings.ReplaceAll(readFile(f, "written.ptx"), "plus_state", "f"))
	f.Add(header + `.file 1 "a\\b" ` + "\n" + `.extern .func g(); .weak .global .u64 p[1] = {generic(q)}, q;
		.visible .func (.param .b64 r) f(.param .b64 x) .pragma "a"; { .reg .b64 %d<2>;
		.loc 1 2 3
		$l: @!%p ld.shared::cta.u64 %d0, [p+8]; { call.uni (y), f, (x); } } .section .debug_str { .b8 0 }`)
	f.Fuzz(func(t *testing.T, ptx string) {
		linked, problem := extern.Link(declare(ptx, "f", double, double))
		if problem != nil {
			if !strings.Contains(problem.Error(), "`") {
				t.Fatalf("the report names nothing: %v", problem)
			}
			return
		}
		again := link(t, declare(header+strings.Join(linked.Parts, "\n"), linked.Name, double, double))
		if len(again.Parts) != len(linked.Parts) {
			t.Fatalf("%q links again as %q", linked.Parts, again.Parts)
		}
	})
}
