package hadoopconf

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']*)`)

// toUTF8 decodes a file by its byte-order mark, or else its XML declaration.
func toUTF8(data []byte) ([]byte, error) {
	decoder := transform.Transformer(transform.Nop)
	if match := declaredEncoding.FindSubmatch(data); match != nil {
		// A declaration that is legible as ASCII is not in UTF-16, whatever it says.
		if name := strings.ToLower(string(match[1])); !strings.HasPrefix(name, "utf") {
			encoding, err := htmlindex.Get(name)
			if err != nil {
				return nil, fmt.Errorf("unknown encoding %q: save the file as UTF-8", match[1])
			}
			decoder = encoding.NewDecoder()
		}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	return data, err
}

// Control characters, such as the \x01 that separates Hive's fields, can be
// written only in XML 1.1. Hadoop reads that and encoding/xml does not, so
// they pass through the decoder as the 32 code points that Unicode sets aside
// for a program's internal use.
const (
	firstStandIn = '\uFDD0'
	lastStandIn  = '\uFDEF'
)

func isStandIn(r rune) bool { return firstStandIn <= r && r <= lastStandIn }

// needsXML11 reports whether r is a character that XML 1.0 cannot hold.
func needsXML11(r rune) bool { return 0 < r && r < ' ' && r != '\t' && r != '\n' && r != '\r' }

// hideControls turns an XML 1.1 document into XML 1.0 with stand-ins.
func hideControls(data []byte) []byte {
	declaration, _, _ := bytes.Cut(data, []byte("?>"))
	if !bytes.HasPrefix(data, []byte("<?xml")) || !bytes.Contains(declaration, []byte("1.1")) {
		return data
	}
	data = bytes.Replace(data, []byte("1.1"), []byte("1.0"), 1)
	cdataOrReference := regexp.MustCompile(`(?s)<!\[CDATA\[.*?]]>|&#x?[[:xdigit:]]+;`)
	return cdataOrReference.ReplaceAllFunc(data, func(match []byte) []byte {
		digits, base := string(match[2:len(match)-1]), 10
		if hex, ok := strings.CutPrefix(digits, "x"); ok {
			digits, base = hex, 16
		}
		if code, err := strconv.ParseUint(digits, base, 8); err == nil && needsXML11(rune(code)) {
			return []byte(string(firstStandIn + rune(code)))
		}
		return match
	})
}

func restoreControls(text string) string {
	return strings.Map(func(r rune) rune {
		if isStandIn(r) {
			return r - firstStandIn
		}
		return r
	}, text)
}
