package hadoopconf

import (
	"regexp"
	"slices"
)

const (
	sensitiveKeysKey = "hadoop.security.sensitive-config-keys"
	// redactedValue is what Hadoop writes in XML in place of a secret.
	redactedValue = "******"
)

// alsoSensitive matches secrets that Hadoop's default patterns miss:
// hadoop.tokens holds whole delegation tokens, and Hadoop 3.5 adds S3's context.
const alsoSensitive = `(?i)(password|passwd|secret)$|^hadoop\.tokens$|^fs\.s3a\.encryption\.context$`

// Redacted returns a copy that is fit to be shown, with ****** in place of
// each secret. A key is secret if it matches Hadoop's default patterns or
// those in hadoop.security.sensitive-config-keys, if it is listed in
// mapreduce.job.redacted-properties, or if a secret's value refers to it.
func (c *Config) Redacted() *Config {
	redacted := c.Clone()
	sensitive := c.sensitivePatterns()
	for key := range c.settings {
		if slices.ContainsFunc(sensitive, func(p *regexp.Regexp) bool { return p.MatchString(key) }) {
			redacted.redact(key)
		}
	}
	for _, key := range c.Strings("mapreduce.job.redacted-properties") {
		redacted.redact(canonical(key))
	}
	return redacted
}

func (c *Config) redact(key string) {
	s, ok := c.settings[key]
	if !ok {
		return
	}
	secret := s.value
	s.value = redactedValue
	c.settings[key] = s
	for ref := range references(secret) {
		c.redact(canonical(ref.name))
	}
}

func (c *Config) sensitivePatterns() []*regexp.Regexp {
	texts := append(splitList(defaults[sensitiveKeysKey].value), alsoSensitive)
	if c.IsSet(sensitiveKeysKey) {
		texts = append(texts, c.Strings(sensitiveKeysKey)...)
	}
	var patterns []*regexp.Regexp
	for _, text := range texts {
		pattern, err := regexp.Compile(text)
		if err != nil {
			// Java has syntax that Go lacks, such as look-ahead. Any key might
			// be the one that such a pattern protects.
			pattern = regexp.MustCompile("")
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
