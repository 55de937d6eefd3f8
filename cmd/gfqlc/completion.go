package main

import "fmt"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: bash, zsh or fish."`
}

// completeArg is the first argument when a shell asks for choices. COMP_LINE alone is no sign of that, since a program
// inherits it from the completion of any other.
const completeArg = "__complete"

// Each script has the shell call gfqlc with the line in COMP_LINE, which kongplete answers. Where it has no choices,
// the shell offers file names. The choices come without a leading "--flag=", which only bash takes for a word of its own.
var completionScripts = map[string]string{
	"bash": "complete -o default -C 'gfqlc " + completeArg + "' gfqlc",
	"zsh": `_gfqlc() {
	local -a choices=(${(f)"$(COMP_LINE="${(j: :)words[1,CURRENT-1]} $PREFIX" gfqlc ` + completeArg + `)"})
	[[ $PREFIX == --*=* ]] && compset -P 1 '*='
	if (( $#choices )); then compadd -a choices; else _files; fi
}
compdef _gfqlc gfqlc`,
	"fish": `function __gfqlc_choices
	set -l flag (string match -r -- '^--[^=]*=' (commandline -ct))
	COMP_LINE=(commandline -cp) gfqlc ` + completeArg + ` | string replace -rf -- '^(.)' "$flag\$1"
end
complete -c gfqlc -f -n '__gfqlc_choices >/dev/null' -a '(__gfqlc_choices)'`,
}

func (c *completionCommand) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}
