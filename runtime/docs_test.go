package runtime_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Examples run as tests, so a snippet that is part of one is true.
func TestSnippetsComeFromExamples(t *testing.T) {
	indentation := regexp.MustCompile(`(?m)^\t+`)
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return indentation.ReplaceAllString(strings.ReplaceAll(string(text), "\r\n", "\n"), "")
	}
	examples := read("example_test.go") + read("../examples/fraud/example_test.go")
	for _, page := range []string{"go-api.md", "results.md"} {
		snippets := regexp.MustCompile("(?s)```go(\n.*?)```").FindAllStringSubmatch(read("../docs/"+page), -1)
		if len(snippets) == 0 {
			t.Errorf("%s has no snippets", page)
		}
		for _, snippet := range snippets {
			if !strings.Contains(examples, snippet[1]) {
				t.Errorf("no example has this snippet of %s:%s", page, snippet[1])
			}
		}
	}
}
