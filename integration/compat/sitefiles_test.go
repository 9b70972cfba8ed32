package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// files maps slash-separated names to contents, in which @DIR@ stands for the
// directory that they are written to.
type files map[string]string

func (f files) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(content, "@DIR@", dir)), 0o644))
	}
	return dir
}

func site(elements ...string) string {
	return "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n" + strings.Join(elements, "\n") + "\n</configuration>\n"
}

func prop(name, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
}

func finalProp(name, value, mark string) string {
	return strings.Replace(prop(name, value), "</property>", "<final>"+mark+"</final></property>", 1)
}

func include(href, fallback string) string {
	return fmt.Sprintf("<xi:include href=%q>%s</xi:include>", href, fallback)
}

// utf16LE encodes text whose characters are all below U+0100.
func utf16LE(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, r := range text {
		encoded = append(encoded, byte(r), 0)
	}
	return string(encoded)
}

// variableEnvironment is given to both implementations.
var variableEnvironment = map[string]string{"COMPAT_FULL": "full", "COMPAT_EMPTY": ""}

func variables(values ...string) files {
	properties := []string{prop("a", "1"), prop("which", "a"), prop("self", "x${self}"), prop("user.name", "not the process's"), prop("env.COMPAT_UNSET2", "a key")}
	for i, value := range values {
		properties = append(properties, prop(fmt.Sprint("v", i), value))
	}
	return files{"core-site.xml": site(properties...)}
}

var siteFileCases = map[string]files{
	"order of the files": {
		"core-site.xml":      site(prop("a", "core"), prop("b", "core"), prop("c", "core"), prop("twice", "1"), prop("twice", "2")),
		"hdfs-site.xml":      site(prop("a", "hdfs")),
		"hdfs-rbf-site.xml":  site(prop("rbf", "1")),
		"mapred-site.xml":    site(prop("b", "mapred"), prop("c", "mapred"), prop("d", "mapred")),
		"yarn-site.xml":      site(prop("c", "yarn"), prop("d", "yarn"), prop("yarn.app.mapreduce.am.resource.mb", "1")),
		"resource-types.xml": site(prop("yarn.resource-types", "gpu")),
		"other-site.xml":     site(prop("unread", "1")),
		"extra/conf.xml":     site(prop("d", "extra")),
	},
	"final": {
		"core-site.xml": site(finalProp("a", "1", "true"), finalProp("b", "1", " true "), finalProp("c", "1", "TRUE"),
			finalProp("no value", "", "true"), prop("later", "1"), finalProp("later", "", "true"), finalProp("dfs.replication", "1", "true"),
			`<property name="short" value="1" final="true"/>`),
		"hdfs-site.xml":  site(),
		"extra/conf.xml": site(finalProp("a", "2", "false"), prop("b", "2"), prop("c", "2"), prop("no value", "2"), prop("later", "2"), prop("short", "2")),
	},
	"deprecated keys": {
		"core-site.xml":   site(finalProp("fs.default.name", "hdfs://old", "true"), prop("fs.defaultFS", "hdfs://new"), prop("uses", "${mapred.job.name}")),
		"mapred-site.xml": site(prop("mapreduce.job.name", "new"), prop("mapred.job.name", "old"), prop("mapred.reduce.tasks", "3"), prop("mapreduce.job.reduces", "4")),
	},
	"forms of a property": {"core-site.xml": site(
		prop("\n  padded\t", "\n  kept  \n"), prop("cdata", "a<![CDATA[<&amp;>]]><!-- gone -->b<?pi x?>&lt;&#x1F600;&#13;"),
		prop("emptied", "1"), prop("emptied", ""), prop("blank", " "), prop("markup", "a<b>c</b>d"), prop("crlf", "a\r\nb\rc"),
		`<property name="attribute" value="a&#10;b`+"\r\n\t"+`c &quot;"/>`, `<property name="empty" value=""/>`,
		`<property name="mixed" value="attribute"><value>element</value></property>`,
		`<property><description>first</description><value>1</value><tag>X</tag><name>reversed</name><source>s</source></property>`,
		`<property><name>two values</name><value>1</value><value>2</value></property>`,
		`<property><name>lost</name><value>1</value><name>second name</name></property>`,
		`<property><name>outer</name><value>1</value>`+prop("inner", "2")+`</property>`,
		`<property><value>nameless</value></property>`, `<name>loose</name><value>1</value>`, "stray text",
		`<configuration><group>`+prop("nested", "1")+`</group></configuration>`, "<!--"+prop("commented", "out")+"-->",
	)},
	"another root and a namespace": {"core-site.xml": `<settings xmlns="urn:x">` + prop("a", "1") + `</settings>`},
	"encodings": {
		"core-site.xml":   "\ufeff<?xml version='1.0' encoding='UTF-8'?>" + site(prop("mark", "é")),
		"hdfs-site.xml":   utf16LE(`<?xml version="1.0" encoding="UTF-16"?>` + site(prop("utf16", "é"))),
		"mapred-site.xml": `<?xml version="1.0" encoding="ISO-8859-1"?>` + site(prop("latin1", "\xe9")),
		"yarn-site.xml":   `<?xml version="1.0" encoding="GBK"?>` + site(prop("gbk", "\xd6\xd0")),
		"extra/conf.xml":  `<?xml version="1.1"?>` + site(prop("xml 1.1", "&#1;&#x1f;<![CDATA[&#1;]]>")),
	},
	"includes": {
		"core-site.xml": site(prop("a", "before"), prop("b", "before"), include("sub/one.xml", ""), prop("b", "after"),
			include("@DIR@/absolute.xml", "<xi:fallback>"+prop("unused", "1")+"</xi:fallback>"), include("file://@DIR@/url.xml", ""),
			include("absent.xml", "<xi:fallback/>"), include("absent.xml", "<xi:fallback>"+prop("fallback", "1")+"</xi:fallback>")),
		"sub/one.xml":    site(prop("a", "included"), finalProp("c", "included", "true"), include("sub/two.xml", ""), include("both.xml", "")),
		"sub/two.xml":    prop("bare", "1"),
		"sub/both.xml":   site(prop("both", "beside the including file")),
		"both.xml":       site(prop("both", "in the directory")),
		"absolute.xml":   site(prop("absolute", "1")),
		"url.xml":        site(prop("url", "1")),
		"extra/conf.xml": site(include("near.xml", ""), include("far.xml", "")),
		"extra/near.xml": site(prop("near", "1")),
		"far.xml":        site(prop("far", "1")),
	},
	"entities": {
		"core-site.xml": `<!DOCTYPE configuration [ <!-- <!ENTITY host "commented"> --> <!ENTITY host "nn"> <!ENTITY host "again">
			<!ENTITY uri 'hdfs://&host;/"&amp;'> <!ENTITY inline "` + prop("inline", "1") + `"> <!ENTITY mounts SYSTEM "sub/mounts.xml"> ]>` +
			site(prop("a", "[&uri;]"), `<property name="b" value="[&uri;]"/>`, "&inline;&mounts;"),
		"sub/mounts.xml": `<?xml version="1.0" encoding="UTF-8"?>` + prop("c", "&host;") + prop("d", "2"),
	},
	"variables": variables("${a}${a}", "${${which}}", "${a} ${unbound} ${a}", "${a} ${self}", "$a ${} ${a b} ${ a} $${a} ${a$} {a} ${a",
		"${{a}}", "${x${a}", strings.Repeat("${a}", 19), "${user.name} ${user.home}${file.separator}${path.separator}",
		"${hadoop.tmp.dir} ${yarn.resourcemanager.address}"),
	"environment variables": variables("${env.COMPAT_FULL}", "[${env.COMPAT_EMPTY}]", "${env.COMPAT_UNSET}", "${env.COMPAT_UNSET2}", "${env.}",
		"${env.COMPAT_FULL:-d}", "${env.COMPAT_EMPTY:-d}", "${env.COMPAT_UNSET:-d-e:-f}", "[${env.COMPAT_UNSET:-}]",
		"[${env.COMPAT_EMPTY-d}]", "${env.COMPAT_UNSET-d}", "${env.COMPAT_UNSET:-${a}}", "${env.COMPAT_FULL:d}"),
}

var siteFilesThatBothRefuse = map[string]string{
	"empty file":           "",
	"unclosed element":     site("<property>"),
	"bare ampersand":       site(prop("a", "x&y")),
	"property at the end":  site() + prop("a", "1"),
	"undeclared Latin-1":   site(prop("a", "Z\xfcrich")),
	"control in XML 1.0":   site(prop("a", "&#1;")),
	"missing include":      site(include("absent.xml", "")),
	"missing entity":       `<!DOCTYPE configuration [<!ENTITY e SYSTEM "absent.xml">]>` + site("&e;"),
	"loop of variables":    site(prop("a", "${b}"), prop("b", "${a}")),
	"twenty substitutions": site(prop("a", strings.Repeat("${b}", 20)), prop("b", "1")),
}
