package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/gfqlc/gfqlc"
	"github.com/gfqlc/gfqlc/runtime"
)

// profileTasks writes the times of some queries' tasks, which a profile of the host does not show. It takes the generated
// struct of each one's parameters, by the query's name in the source.
func (b *bench) profileTasks(ctx context.Context, g *runtime.Graph, source string, params map[string]any) error {
	if b.Profiles == "" {
		return nil
	}
	program, err := gfqlc.Compile([]gfqlc.Source{{Name: b.name + ".gfql", Text: source}}, gfqlc.Options{})
	if err != nil {
		return err
	}
	var text []byte
	for _, query := range program.Queries() {
		set, wanted := params[query.Name()]
		if !wanted {
			continue
		}
		args := map[string]runtime.Value{}
		for field, v := range reflect.ValueOf(set).Fields() {
			if args[field.Tag.Get("json")], err = runtime.ValueOf(v.Interface()); err != nil {
				return err
			}
		}
		var profile *gfqlc.Profile
		for range 3 { // the first calls load the kernel, grow the workspace and warm the caches
			var result *runtime.Result
			if result, profile, err = query.Profile(ctx, g, args); err != nil {
				return err
			}
			result.Close()
		}
		text = fmt.Appendf(text, "%s\n%v\n", query.Name(), profile)
	}
	return os.WriteFile(filepath.Join(b.Profiles, b.name+".tasks.txt"), text, 0o666)
}
