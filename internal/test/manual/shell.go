package manual

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// run gives commands to a shell, in which $ROOT is the repository.
func (r *reader) run(e example) error {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", e.text)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "ROOT="+r.root)
	if e.kind == transcript {
		cmd.Stderr = &stdout
	}
	if err := cmd.Run(); err != nil && (e.kind != transcript || cmd.ProcessState == nil) {
		return fmt.Errorf("%w\n%s%s", err, &stdout, &stderr)
	}
	if e.output == nil {
		return nil
	}
	return e.output.compare(stdout.String())
}

// applyPatch adds the lines that start with a plus, at the one place of their file that has the others.
func applyPatch(patch string, save func(path, text string) error) error {
	hunks := strings.Split("\n"+patch, "\n--- ")
	if len(hunks) < 2 || hunks[0] != "" {
		return errors.New("a diff must start with `--- FILE`")
	}
	for _, hunk := range hunks[1:] {
		name, lines, _ := strings.Cut(strings.TrimSuffix(hunk, "\n")+"\n", "\n")
		before, after := "\n", "\n"
		for line := range strings.Lines(lines) {
			if after += line[1:]; line[0] != '+' {
				before += line[1:]
			}
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if n := strings.Count(string(text), before); n != 1 {
			return fmt.Errorf("%s has this %d times:%s", name, n, before)
		}
		if err := save(name, strings.Replace(string(text), before, after, 1)); err != nil {
			return err
		}
	}
	return nil
}
