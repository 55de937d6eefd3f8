package source

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gfqlc/gfqlc/internal/copyoption"
)

// decode returns text in UTF-8, and whether the file is in anything else. A byte-order mark outranks the name of an
// encoding, which may be empty.
func decode(in *bufio.Reader, name string) (text io.Reader, decoded bool, err error) {
	// Only the web's names include cp1252, and only IANA's the code pages of DOS.
	named, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		named, _ = ianaindex.IANA.Encoding(name)
	}
	if named == nil {
		return nil, false, fmt.Errorf("there is no encoding %q; use a name such as windows-1252, shift_jis or utf-16le", name)
	}
	decoder := transform.Transformer(named.NewDecoder())
	if named == unicode.UTF8 {
		decoder = transform.Nop // its decoder would hide invalid bytes
	}
	decoded = named != unicode.UTF8 || startsWith(in, "\xff\xfe", "\xfe\xff")
	return transform.NewReader(in, unicode.BOMOverride(decoder)), decoded, nil
}

func errEncoding(text []byte, example string) error {
	return fmt.Errorf("%s is damaged, or is not in the file's encoding, which is UTF-8 unless it is named, as with %s",
		Quote(text), copyoption.Advice("encoding", example))
}
