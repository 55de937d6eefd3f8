package runtime

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/gfqlc/gfqlc/runtime/abi"
	"github.com/gfqlc/gfqlc/runtime/internal/failure"
)

var blobBox = &box{kind: KindBlob}

// BlobValue returns a BLOB with a copy of some bytes.
func BlobValue(v []byte) Value { return Value{text: string(v), box: blobBox} }

// Blob returns a copy of the bytes of a BLOB.
func (v Value) Blob() []byte { return []byte(v.as(KindBlob).text) }

// Blob returns the bytes of a BLOB.
func (c Cell) Blob() []byte {
	words := c.out.Len(c.as(abi.Blob))
	bytes := make([]byte, 0, words*abi.BlobBytes)
	for i := range words {
		word := c.part(KindBlob, i)
		for at := range word & 7 {
			bytes = append(bytes, byte(word>>(3+8*(abi.BlobBytes-1-at))))
		}
	}
	return bytes
}

func blobWords(bytes string) []int64 {
	words := make([]int64, (len(bytes)+abi.BlobBytes-1)/abi.BlobBytes)
	for i := range len(bytes) {
		words[i/abi.BlobBytes] += int64(bytes[i])<<(3+8*(abi.BlobBytes-1-i%abi.BlobBytes)) + 1
	}
	return words
}

// appendBlob writes a backslash, and every byte that is not printable ASCII, as in \xAB.
func appendBlob(b []byte, bytes string) []byte {
	for i := range len(bytes) {
		if c := bytes[i]; c < ' ' || c > '~' || c == '\\' {
			b = fmt.Appendf(b, `\x%02X`, c)
		} else {
			b = append(b, c)
		}
	}
	return b
}

func parseBlob(text string) (Value, error) {
	var bytes []byte
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		if bytes = append(bytes, plain...); !escaped {
			return BlobValue(bytes), nil
		}
		var err error
		if len(rest) >= 3 && rest[0] == 'x' {
			if bytes, err = hex.AppendDecode(bytes, []byte(rest[1:3])); err == nil {
				text = rest[3:]
				continue
			}
		}
		return Value{}, failure.New(ErrArgument, `%.40q is not a BLOB, in which a backslash starts a byte such as \xAB`, text)
	}
}

// UUIDValue returns a UUID, which is a STRING of its digits in lower case. It takes a uuid.UUID as it is.
func UUIDValue(id [16]byte) Value { return StringValue(abi.FormatUUID(id)) }

// UUID returns the bytes of a UUID, which can be assigned to a uuid.UUID.
func (c Cell) UUID() [16]byte {
	id, _ := abi.ParseUUID(c.Text()) // a value of this type has been checked
	return id
}
