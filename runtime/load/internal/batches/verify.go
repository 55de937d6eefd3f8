package batches

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// arrow-go makes slices as long as the metadata says that its vectors are, so one damaged count would exhaust
// memory, which no recover survives. The functions here check those counts first. They go by the format's
// Schema.fbs, Message.fbs and File.fbs, and themselves panic on a bad offset: call them under [Guard].

// The places of fields in their tables.
const (
	footerSchema, footerDictionaries, footerBatches          = 6, 8, 10
	messageType, messageHeader, messageBody, messageMetadata = 6, 8, 10, 12
	schemaFields, schemaMetadata                             = 6, 8
	fieldChildren, fieldMetadata                             = 14, 16
	dictionaryData                                           = 6
	batchRows, batchVariadic                                 = 4, 12
)

// The types of a message.
const (
	schemaMessage = 1 + iota
	dictionaryMessage
	batchMessage
)

// deepestField bounds recursion, well beyond the nesting that a value may have.
const deepestField = 128

var errMetadata = errors.New("the data is damaged: its metadata is out of bounds")

// VerifyStream checks the messages of a stream, and counts its rows. It returns where its end mark ends, or else
// its length.
func VerifyStream(content *io.SectionReader) (at, rows int64, err error) {
	for more := true; more && err == nil && at < content.Size(); {
		at, more, err = verifyMessage(content, at, &rows)
	}
	return at, rows, err
}

// VerifyFile checks the footer of a file that ends with its mark, and the messages that it lists. It counts the rows.
func VerifyFile(content *io.SectionReader) (rows int64, err error) {
	end := content.Size() - int64(4+len("ARROW1"))
	length := int64(binary.LittleEndian.Uint32(read(content, end, 4)))
	v, footer := newVerifier(read(content, end-length, length))
	v.schema(child(footer, footerSchema))
	const blockBytes = 24
	for _, blocks := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		for start, count := v.vector(footer, blocks); count > 0; start, count = start+blockBytes, count-1 {
			if _, _, err := verifyMessage(content, footer.GetInt64(start), &rows); err != nil {
				return 0, err
			}
		}
	}
	return rows, v.err
}

func read(content *io.SectionReader, at, length int64) []byte {
	if at < 0 || length > content.Size()-at {
		panic("a message lies beyond the end")
	}
	bytes := make([]byte, length)
	if n, err := content.ReadAt(bytes, at); n < len(bytes) {
		panic(err)
	}
	return bytes
}

// verifyMessage returns where the next message starts, and whether this one was more than the end mark. It adds
// those of a batch to rows.
func verifyMessage(content *io.SectionReader, at int64, rows *int64) (next int64, more bool, err error) {
	length := binary.LittleEndian.Uint32(read(content, at, 4))
	if at += 4; length == 1<<32-1 { // old writers leave this mark out
		length, at = binary.LittleEndian.Uint32(read(content, at, 4)), at+4
	}
	if length == 0 {
		return at, false, nil
	}
	v, message := newVerifier(read(content, at, int64(length)))
	body := message.GetInt64Slot(messageBody, 0)
	if body < 0 || body > content.Size() {
		return 0, false, errMetadata
	}
	v.vector(message, messageMetadata)
	switch header := child(message, messageHeader); message.GetByteSlot(messageType, 0) {
	case schemaMessage:
		v.schema(header)
	case dictionaryMessage:
		v.batch(child(header, dictionaryData))
	case batchMessage:
		v.batch(header)
		*rows += header.GetInt64Slot(batchRows, 0)
	}
	return at + int64(length) + body, true, v.err
}

type verifier struct {
	// room is how many more items the vectors may have, since each item takes some bytes of the metadata.
	room int64
	err  error
}

func newVerifier(metadata []byte) (*verifier, *flatbuffers.Table) {
	return &verifier{room: int64(len(metadata))}, &flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}
}

func child(t *flatbuffers.Table, field flatbuffers.VOffsetT) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(field)))}
}

// spend reports whether there is room for so many items.
func (v *verifier) spend(items int64) bool {
	if v.room -= items; items < 0 || v.room < 0 {
		v.err = errMetadata
	}
	return v.err == nil
}

func (v *verifier) vector(t *flatbuffers.Table, field flatbuffers.VOffsetT) (start flatbuffers.UOffsetT, count int) {
	at := flatbuffers.UOffsetT(t.Offset(field))
	if at == 0 || !v.spend(int64(t.VectorLen(at))) {
		return 0, 0
	}
	return t.Vector(at), t.VectorLen(at)
}

func (v *verifier) schema(t *flatbuffers.Table) {
	v.vector(t, schemaMetadata)
	v.fields(t, schemaFields, 0)
}

func (v *verifier) fields(t *flatbuffers.Table, list flatbuffers.VOffsetT, depth int) {
	if depth > deepestField {
		v.err = errMetadata
	}
	for start, count := v.vector(t, list); count > 0; start, count = start+4, count-1 {
		field := &flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start)}
		v.vector(field, fieldMetadata)
		v.fields(field, fieldChildren, depth+1)
	}
}

// batch checks how many buffers its columns of views claim.
func (v *verifier) batch(t *flatbuffers.Table) {
	for start, count := v.vector(t, batchVariadic); count > 0; start, count = start+8, count-1 {
		v.spend(t.GetInt64(start))
	}
}
