package jobsubmit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gosubmit/gosubmit/hdfsinput"
	"github.com/gosubmit/gosubmit/internal/classfile"
)

// inheritSplitRule gives an input format that has no split rule of its own the
// rule of the format that it extends, provided nothing between the two takes a
// hand in the splits. Any other unknown format is left for hdfsinput to refuse.
func (d *draft) inheritSplitRule() error {
	format := d.conf.Trimmed(inputFormatKey.in(d.conf.Bool(keyNewMapAPI, false)))
	if format == "" || d.splitsLike != "" || d.hasSplitRule(format) {
		return nil
	}
	l, err := d.lineage(format)
	if l == nil {
		return err
	}
	for i, parent := range l.Chain {
		if !d.hasSplitRule(parent.Name) {
			continue
		}
		for _, class := range l.Chain[:i] {
			hand := class.HandInSplits()
			// The old NLine format learns its number of lines there.
			if hand == "" && class.Overrides("configure") && strings.HasSuffix(parent.Name, ".mapred.lib.NLineInputFormat") {
				hand = "overrides configure"
			}
			if hand != "" {
				return fmt.Errorf("%w: %s extends %s, but %s %s, so only its Java code knows its splits; "+
					`if they follow a known rule all the same, name that with --splits-like CLASS, or else run the job's driver with "gosubmit jar"`,
					hdfsinput.ErrUnknownFormat, format, parent.Name, itOr(class.Name, format), hand)
			}
		}
		d.splitsLike = parent.Name
		break
	}
	return nil
}

func itOr(class, subject string) string {
	if class == subject {
		return "it"
	}
	return class
}

func (d *draft) hasSplitRule(format string) bool {
	return d.formats[format] != nil || hdfsinput.Knows(format)
}

// knownOutputFormat returns the format of Hadoop's whose output check the class
// inherits, or "" if it has a check of its own or cannot be read.
func (d *draft) knownOutputFormat(format string) string {
	l, _ := d.lineage(format) // checkClasses has reported a class that cannot be read
	if l == nil {
		return ""
	}
	hadoops := new(classfile.Path)
	for _, class := range l.Chain {
		if hadoops.Has(class.Name) {
			return class.Name
		}
		if class.Overrides("checkOutputSpecs") {
			break
		}
	}
	return ""
}

// lineage returns nil for a class that is in none of the job's jars.
func (d *draft) lineage(class string) (*classfile.Lineage, error) {
	path, err := d.classesWith(class)
	if err != nil {
		return nil, err
	}
	l, err := path.Lineage(class)
	if errors.Is(err, classfile.ErrNotFound) {
		return nil, nil
	}
	return l, err
}
