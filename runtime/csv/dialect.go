package csv

import "bytes"

// A dialect is how a file separates its cells.
type dialect struct {
	delim byte
	// spaced says that a space follows each delimiter, and is no part of the cell.
	spaced bool
}

// usualDelims is in order of preference.
const usualDelims = ",\t|;"

// sniff learns the dialect from the first two lines. A delim other than 0 is taken as given.
func sniff(text []byte, delim byte) dialect {
	lines := firstLines(text, 2)
	// The second line speaks only if the first has one cell. The rows then turn out ragged, which is an error,
	// where otherwise a title above the header would make the file load as a single column.
	for _, line := range lines {
		if delim == 0 {
			delim = commonestDelim(line)
		}
	}
	if delim == 0 {
		delim = ','
	}
	spaced := delim != ' '
	for _, line := range lines {
		count := bytes.Count(line, []byte{delim})
		spaced = spaced && count > 0 && count == bytes.Count(line, []byte{delim, ' '})
	}
	return dialect{delim, spaced}
}

func commonestDelim(line []byte) (delim byte) {
	most := 0
	for _, candidate := range []byte(usualDelims) {
		if count := bytes.Count(line, []byte{candidate}); count > most {
			delim, most = candidate, count
		}
	}
	return delim
}

// firstLines returns up to n lines that are not blank, without what is inside their quotes.
func firstLines(text []byte, n int) [][]byte {
	var lines [][]byte
	var line []byte
	quoted := false
	for at := 0; at <= len(text) && len(lines) < n; at++ {
		switch {
		case at == len(text) || !quoted && lineEnd(text[at:]) > 0:
			if len(trim(line)) > 0 {
				lines = append(lines, line)
			}
			line = nil
		case text[at] == '"':
			quoted = !quoted
			line = append(line, '"')
		case !quoted:
			line = append(line, text[at])
		}
	}
	return lines
}

// separatorLine recognizes the first line by which Excel names a delimiter, such as "sep=;".
func separatorLine(text []byte) (delim byte, length int) {
	rest, found := bytes.CutPrefix(text, []byte("sep="))
	if !found || len(rest) == 0 || lineEnd(rest[1:]) == 0 {
		return 0, 0
	}
	return rest[0], len("sep=") + 1 + lineEnd(rest[1:])
}
