package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/gfqlc/gfqlc/dsl/diag"
	"github.com/gfqlc/gfqlc/dsl/source"
)

type checkCommand struct {
	inputFlags
	Format string `enum:"text,json" default:"text" help:"The form of the reports: text on standard error, or json on standard output."`
}

func (c *checkCommand) Run(ctx context.Context) error {
	in, err := c.compile(ctx, false)
	if err == nil {
		err = in.program.Warnings()
	}
	list, ok := errors.AsType[diag.List](err)
	if c.Format == "text" || err != nil && !ok {
		return err
	}
	reports := make([]jsonDiagnostic, len(list))
	for i, d := range list {
		reports[i] = newJSONDiagnostic(d)
	}
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	if err := out.Encode(map[string][]jsonDiagnostic{"diagnostics": reports}); err != nil {
		return err
	}
	return reported(statusOf(list))
}

type jsonDiagnostic struct {
	Severity string    `json:"severity"`
	Code     diag.Code `json:"code"`
	jsonNote
	Help   string     `json:"help,omitempty"`
	Labels []jsonNote `json:"labels,omitempty"`
}

// A jsonNote is a message with its place, if it has one.
type jsonNote struct {
	Message string       `json:"message"`
	File    string       `json:"file,omitempty"`
	Start   jsonPosition `json:"start,omitzero"`
	End     jsonPosition `json:"end,omitzero"`
}

type jsonPosition struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Offset int `json:"offset"`
}

func newJSONDiagnostic(d *diag.Diagnostic) jsonDiagnostic {
	out := jsonDiagnostic{Severity: d.Class.String(), Code: d.Code, jsonNote: newJSONNote(d.Message, d.Span), Help: d.Help}
	for _, label := range d.Labels {
		out.Labels = append(out.Labels, newJSONNote(label.Text, label.Span))
	}
	return out
}

func newJSONNote(message string, span source.Span) jsonNote {
	if span.File == nil {
		return jsonNote{Message: message}
	}
	at := func(offset int) jsonPosition {
		line, column := source.Span{File: span.File, Start: offset}.Position()
		return jsonPosition{line, column, offset}
	}
	return jsonNote{message, span.File.Name, at(span.Start), at(span.End)}
}
