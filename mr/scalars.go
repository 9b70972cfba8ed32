package mr

import (
	"encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
)

func appendString(b []byte, v reflect.Value) []byte { return append(b, v.String()...) }

// wholeString is for a string that is all of a key or value. As plain bytes, it
// goes to the same reduce as a Java job's Text would.
var wholeString = format{
	encode: appendString,
	decode: func(encoded string, v reflect.Value) string {
		v.SetString(encoded)
		return ""
	},
	text: appendString,
}

var delimitedString = format{
	encode: func(b []byte, v reflect.Value) []byte { return appendDelimited(b, v.String()) },
	decode: func(encoded string, v reflect.Value) string {
		s, rest := cutDelimited(encoded)
		v.SetString(s)
		return rest
	},
	text: appendString,
}

var byteSlice = format{
	encode: func(b []byte, v reflect.Value) []byte { return appendDelimited(b, v.Bytes()) },
	decode: func(encoded string, v reflect.Value) string {
		s, rest := cutDelimited(encoded)
		if s != "" {
			v.SetBytes([]byte(s))
		}
		return rest
	},
	text: func(b []byte, v reflect.Value) []byte { return append(b, v.Bytes()...) },
}

// appendDelimited ends s with 00 00, and writes a zero within it as 00 01. Unlike
// a length in front, that keeps the order.
func appendDelimited[S string | []byte](b []byte, s S) []byte {
	for i := range len(s) {
		if b = append(b, s[i]); s[i] == 0 {
			b = append(b, 1)
		}
	}
	return append(b, 0, 0)
}

func cutDelimited(encoded string) (s, rest string) {
	s, rest, _ = strings.Cut(encoded, "\x00\x00")
	return strings.ReplaceAll(s, "\x00\x01", "\x00"), rest
}

var boolean = format{
	encode: func(b []byte, v reflect.Value) []byte {
		if v.Bool() {
			return append(b, 1)
		}
		return append(b, 0)
	},
	decode: func(encoded string, v reflect.Value) string {
		v.SetBool(encoded[0] == 1)
		return encoded[1:]
	},
	text: func(b []byte, v reflect.Value) []byte { return strconv.AppendBool(b, v.Bool()) },
}

// An integer is a byte for its sign and size, then its significant bytes, the
// highest first. The first byte is zeroMark plus the size or, for a negative
// number, one below zeroMark less the size.
const zeroMark = 0x80

var signed = format{
	encode: func(b []byte, v reflect.Value) []byte {
		n := v.Int()
		if n >= 0 {
			return appendUnsigned(b, uint64(n))
		}
		size := byteLen(^uint64(n))
		return appendLowBytes(append(b, byte(zeroMark-1-size)), uint64(n), size)
	},
	decode: func(encoded string, v reflect.Value) string {
		n, rest := cutInteger(encoded)
		v.SetInt(int64(n))
		return rest
	},
	text: func(b []byte, v reflect.Value) []byte { return strconv.AppendInt(b, v.Int(), 10) },
}

var unsigned = format{
	encode: func(b []byte, v reflect.Value) []byte { return appendUnsigned(b, v.Uint()) },
	decode: func(encoded string, v reflect.Value) string {
		n, rest := cutInteger(encoded)
		v.SetUint(n)
		return rest
	},
	text: func(b []byte, v reflect.Value) []byte { return strconv.AppendUint(b, v.Uint(), 10) },
}

func byteLen(n uint64) int { return (bits.Len64(n) + 7) / 8 }

func appendUnsigned(b []byte, n uint64) []byte {
	return appendLowBytes(append(b, byte(zeroMark+byteLen(n))), n, byteLen(n))
}

func appendLowBytes(b []byte, n uint64, size int) []byte {
	var all [8]byte
	binary.BigEndian.PutUint64(all[:], n)
	return append(b, all[8-size:]...)
}

func cutInteger(encoded string) (n uint64, rest string) {
	size := int(encoded[0]) - zeroMark
	if size < 0 {
		size, n = -1-size, math.MaxUint64
	}
	for i := range size {
		n = n<<8 | uint64(encoded[1+i])
	}
	return n, encoded[1+size:]
}

// A float is its 64 bits, with the sign flipped if it is positive and every bit if
// it is not. As for [cmp.Compare], the two zeros are one and NaN comes first.
var float = format{
	encode: func(b []byte, v reflect.Value) []byte {
		var n uint64
		switch f := v.Float(); {
		case f >= 0:
			n = math.Float64bits(f) | 1<<63
		case f < 0:
			n = ^math.Float64bits(f)
		}
		return binary.BigEndian.AppendUint64(b, n)
	},
	decode: func(encoded string, v reflect.Value) string {
		if n := binary.BigEndian.Uint64([]byte(encoded[:8])); n >= 1<<63 {
			v.SetFloat(math.Float64frombits(n &^ (1 << 63)))
		} else {
			v.SetFloat(math.Float64frombits(^n))
		}
		return encoded[8:]
	},
	text: func(b []byte, v reflect.Value) []byte {
		return strconv.AppendFloat(b, v.Float(), 'f', -1, v.Type().Bits())
	},
}
