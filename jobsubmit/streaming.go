package jobsubmit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	hadoopPackage    = "org.apache.hadoop."
	streamingPackage = hadoopPackage + "streaming."
)

// Streaming is a [Program] whose tasks pipe their records through commands, as
// with Hadoop's "mapred streaming". Each field is the option of that name.
//
// Mapper, Combiner and Reducer each hold a command or the name of a Java class of
// Hadoop's old API. No shell runs a command: it is split at spaces and quotes.
type Streaming struct {
	// Mapper passes records on unchanged if empty.
	Mapper   string
	Combiner string
	// Reducer passes records on unchanged if empty. "NONE" makes a job of maps
	// alone, and "aggregate" selects Hadoop's aggregator.
	Reducer string
	// Reduces is the number of reduce tasks; the configuration's if nil.
	Reduces *int

	// Env holds variables for the commands. A value cannot hold a space.
	Env map[string]string

	// InputFormat, OutputFormat and Partitioner name Java classes.
	InputFormat  string
	OutputFormat string
	Partitioner  string
	// InputReader is a record reader and its settings: CLASS,KEY=VALUE,...
	InputReader string
	// LazyOutput leaves out the output files that would be empty.
	LazyOutput bool
	// IO is how records are encoded for the commands: text, rawbytes,
	// typedbytes or keyonlytext.
	IO string

	// MapDebug and ReduceDebug are scripts to run when a task fails.
	MapDebug    string
	ReduceDebug string

	// Jar is Hadoop's streaming jar. If it is empty, the jar of a local Hadoop
	// install is shipped, and without one the tasks use the nodes' own.
	Jar string `identity:"-"`
}

func (s Streaming) configure(_ context.Context, d *draft) error {
	d.conf.SetIfUnset(keyJobName, "streamjob")
	d.conf.SetIfUnset(keyNewMapAPI, "false")
	d.conf.SetIfUnset(keyNewReduceAPI, "false")
	setUnlessEmpty(d.conf, "mapreduce.map.debug.script", s.MapDebug)
	setUnlessEmpty(d.conf, "mapreduce.reduce.debug.script", s.ReduceDebug)
	for _, step := range []func(*draft) error{s.provideClasses, s.setEnvironment, s.setInput, s.setTasks, s.setOutput} {
		if err := step(d); err != nil {
			return err
		}
	}
	return nil
}

func (s Streaming) setEnvironment(d *draft) error {
	// The first entry keeps the task's log settings from a command that calls hadoop.
	entries := []string{"HADOOP_ROOT_LOGGER="}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if name == "" || strings.ContainsAny(name, "= ") {
			return fmt.Errorf("-cmdenv: %q is not the name of a variable", name)
		}
		if strings.Contains(s.Env[name], " ") {
			return fmt.Errorf("-cmdenv: the value of %s holds a space, where streaming would cut it off: "+
				"pass it as -D mapreduce.map.env.%[1]s=VALUE and -D mapreduce.reduce.env.%[1]s=VALUE", name)
		}
		entries = append(entries, name+"="+s.Env[name])
	}
	d.conf.Set("stream.addenvironment", strings.Join(entries, " "))
	return nil
}

func (s Streaming) setInput(d *draft) error {
	const formats = hadoopPackage + "mapred."
	format := s.InputFormat
	switch name := strings.TrimPrefix(format, formats); {
	case s.InputReader != "" && (format == "" || name == "KeyValueTextInputFormat" || name == "SequenceFileInputFormat"):
		format = streamingPackage + "StreamInputFormat"
	case format == "":
		format = formats + "TextInputFormat"
	case slices.Contains([]string{"TextInputFormat", "KeyValueTextInputFormat", "SequenceFileInputFormat", "SequenceFileAsTextInputFormat"}, name):
		format = formats + name
	default:
		var err error
		if format, err = streamingClass(d, "-inputformat", format); err != nil {
			return err
		}
	}
	d.conf.Set(inputFormatKey.old, format)
	if s.InputReader == "" {
		return nil
	}

	parts := strings.Split(s.InputReader, ",")
	reader, err := streamingClass(d, "-inputreader", parts[0])
	if err != nil {
		return err
	}
	d.conf.Set("stream.recordreader.class", reader)
	for _, setting := range parts[1:] {
		if key, value, _ := strings.Cut(setting, "="); key != "" {
			d.conf.Set("stream.recordreader."+key, value)
		}
	}
	return nil
}

func (s Streaming) setOutput(d *draft) error {
	if d.conf.Get(keyOutputDir) == "" {
		return errors.New("no output directory: pass -output DIR")
	}
	format := hadoopPackage + "mapred.TextOutputFormat"
	if s.OutputFormat != "" {
		var err error
		if format, err = streamingClass(d, "-outputformat", s.OutputFormat); err != nil {
			return err
		}
	}
	if s.LazyOutput {
		d.conf.Set(keyLazyOutputInner, format)
		format = lazyOutputFormat
	}
	d.conf.Set(outputFormatKey.old, format)
	return nil
}

func (s Streaming) setTasks(d *draft) error {
	if s.Reduces != nil {
		d.conf.Set(keyReduces, strconv.Itoa(*s.Reduces))
	}
	if s.Reducer == "NONE" {
		d.conf.Set(keyReduces, "0")
	}
	reduces, err := reduceCount(d.conf)
	if err != nil {
		return err
	}
	if s.Partitioner != "" {
		partitioner, err := streamingClass(d, "-partitioner", s.Partitioner)
		if err != nil {
			return err
		}
		d.conf.Set(partitionerKey.old, partitioner)
	}

	mapPiped, err := mapStep.set(d, s.Mapper)
	if err != nil {
		return err
	}
	if mapPiped {
		d.conf.Set("mapred.map.runner.class", streamingPackage+"PipeMapRunner")
	}
	if _, err := combineStep.set(d, s.Combiner); err != nil {
		return err
	}
	reducePiped := false
	switch {
	case reduces == 0 && s.Reducer != "" && s.Reducer != "NONE":
		d.log.Warn("the reducer will not run, since the job has 0 reduces")
	case reduces == 0:
	case strings.EqualFold(s.Reducer, "aggregate"):
		d.conf.Set(reduceStep.classKey, hadoopPackage+"mapred.lib.aggregate.ValueAggregatorReducer")
		d.conf.Set(combineStep.classKey, hadoopPackage+"mapred.lib.aggregate.ValueAggregatorCombiner")
	default:
		if reducePiped, err = reduceStep.set(d, s.Reducer); err != nil {
			return err
		}
	}
	return s.setEncodings(d.conf, mapPiped, reducePiped, reduces == 0)
}

// A streamingStep is a place in the job where a command or a class may stand.
type streamingStep struct{ option, classKey, pipeClass, commandKey string }

var (
	mapStep     = streamingStep{"-mapper", mapperKey.old, "PipeMapper", "stream.map.streamprocessor"}
	combineStep = streamingStep{"-combiner", "mapred.combiner.class", "PipeCombiner", "stream.combine.streamprocessor"}
	reduceStep  = streamingStep{"-reducer", reducerKey.old, "PipeReducer", "stream.reduce.streamprocessor"}
)

func (step streamingStep) set(d *draft, classOrCommand string) (piped bool, err error) {
	if classOrCommand == "" {
		return false, nil
	}
	class, found, err := d.findClass(classOrCommand)
	if err != nil {
		return false, fmt.Errorf("%s: %w", step.option, err)
	}
	if found {
		d.conf.Set(step.classKey, class)
		return false, nil
	}
	d.conf.Set(step.classKey, streamingPackage+step.pipeClass)
	d.conf.Set(step.commandKey, formEncode(classOrCommand))
	d.commands = append(d.commands, classOrCommand)
	return true, nil
}

// streamingClass resolves a class name, which for streaming's own classes may
// leave out the package.
func streamingClass(d *draft, option, name string) (string, error) {
	if class, found, _ := d.findClass(streamingPackage + name); found && !strings.Contains(name, ".") {
		return class, nil
	}
	return d.requireClass(option, name)
}

// formEncode escapes as Java's URLEncoder, which differs from Go's on "*" and "~".
func formEncode(command string) string {
	return strings.NewReplacer("%2A", "*", "~", "%7E").Replace(url.QueryEscape(command))
}
