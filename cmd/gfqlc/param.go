package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/internal/literals"
	"github.com/gfqlc/gfqlc/runtime"
	"github.com/gfqlc/gfqlc/runtime/abi"
)

// params holds the --param flags by name.
type params map[string]param

type param struct {
	text string
	// value is the literal that text spells, or else text itself.
	value runtime.Value
}

func parseParams(flags []string) (params, error) {
	all := params{}
	for _, flag := range flags {
		name, text, found := strings.Cut(flag, "=")
		name = strings.TrimPrefix(name, "$")
		if !found || name == "" {
			return nil, usagef("--param takes name=VALUE, not `%s`", flag)
		}
		if _, twice := all[name]; twice {
			return nil, usagef("--param gives `%s` twice", name)
		}
		value, err := literal(text)
		if list, ok := errors.AsType[diag.List](err); ok && !list.Unsupported() {
			value, err = runtime.StringValue(text), nil
		}
		if err != nil {
			return nil, err
		}
		all[name] = param{text, value}
	}
	return all, nil
}

func literal(text string) (runtime.Value, error) {
	value, err := literals.Parse(text)
	if err != nil {
		return runtime.Value{}, err
	}
	return runtime.ValueOf(value)
}

func (p params) values() map[string]runtime.Value {
	values := map[string]runtime.Value{}
	for name, param := range p {
		values[name] = param.value
	}
	return values
}

// arguments fits the values to a query's parameters, where a shell's text leaves room for it. What still does
// not fit is left for the call to refuse.
func (p params) arguments(all []gfqlc.Param, howToSet string) (map[string]runtime.Value, error) {
	args := p.values()
	for _, wanted := range all {
		given, ok := p[wanted.Name]
		name, _, _ := strings.Cut(wanted.Type, "(")
		t, _ := abi.TypeNamed(name)
		if strings.HasSuffix(wanted.Type, "]") {
			t.Kind = abi.List
		}
		switch kind, want := given.value.Kind(), t.Kind.Wide(); {
		case !ok:
			return nil, fmt.Errorf("parameter `$%s` has no value; give it with %s %[1]s=%[3]s", wanted.Name, howToSet, wanted.Type)
		case kind == runtime.KindString && (want.IsTemporal() || want.IsComposite() || want == abi.Interval), kind == runtime.KindFloat && want == abi.Decimal:
			text := given.text // a float may have lost digits
			if kind == runtime.KindString {
				text = given.value.Text()
			}
			value, err := runtime.ParseValue(runtime.Kind(want), text)
			if err != nil {
				return nil, fmt.Errorf("parameter `$%s`: cannot read %v as %s: %w", wanted.Name, given.value, wanted.Type, err)
			}
			args[wanted.Name] = value
		case want == abi.String && (kind == runtime.KindInt || kind == runtime.KindFloat || kind == runtime.KindBool):
			args[wanted.Name] = runtime.StringValue(given.text)
		}
	}
	return args, nil
}
