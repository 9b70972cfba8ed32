package jobsubmit

import (
	"regexp"
	"sync"
)

// hints are tried in order on a failure's diagnostics followed by its stderr.
var hints = sync.OnceValue(func() []rewording {
	return []rewording{
		{
			regexp.MustCompile(`(?:main class|ClassNotFoundException:) org\.apache\.hadoop\.mapreduce\.v2\.app\.MRAppMaster`),
			"The nodes cannot find MapReduce itself. Set HADOOP_MAPRED_HOME=<Hadoop's directory on the nodes> in " +
				"yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env, or set mapreduce.application.classpath.",
		},
		{
			regexp.MustCompile(`main class org\.apache\.hadoop\.mapred\.YarnChild`),
			"The master found MapReduce but the tasks do not. Set HADOOP_MAPRED_HOME in mapreduce.map.env and " +
				"mapreduce.reduce.env as it is in yarn.app.mapreduce.am.env.",
		},
		{
			regexp.MustCompile(`(?:ClassNotFoundException|NoClassDefFoundError): (?:Class )?org[./]apache[./]hadoop[./]streaming[./]`),
			"The nodes have no copy of Hadoop's streaming jar. Pass one with --streaming-jar hadoop-streaming-VERSION.jar; " +
				"it is org.apache.hadoop:hadoop-streaming on Maven Central.",
		},
		{
			regexp.MustCompile(`(?:ClassNotFoundException|NoClassDefFoundError): (?:Class )?([\w$]+(?:[./][\w$]+)*)(?: not found|\s*\n)`),
			"The class $1 is not on the task's classpath. Put it in the job's jar, or ship its jar with -libjars.",
		},
		{
			regexp.MustCompile(`UnsupportedClassVersionError`),
			"The classes were compiled for a newer Java than the nodes have. Compile them with a lower --release.",
		},
		{
			regexp.MustCompile(`beyond (?:the 'VIRTUAL'|virtual) memory limit`),
			"The container went over its virtual memory. Raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb " +
				"(yarn.app.mapreduce.am.resource.mb for the master), or have yarn.nodemanager.vmem-pmem-ratio raised on the nodes.",
		},
		{
			regexp.MustCompile(`beyond (?:the 'PHYSICAL'|physical) memory limit`),
			"The container went over its memory, which a program shares with the JVM beside it. Raise mapreduce.map.memory.mb " +
				"or mapreduce.reduce.memory.mb (yarn.app.mapreduce.am.resource.mb for the master).",
		},
		{
			regexp.MustCompile(`Java heap space|GC overhead limit exceeded`),
			"The JVM ran out of heap. Raise -Xmx in mapreduce.map.java.opts or mapreduce.reduce.java.opts, and the container's " +
				"memory with it. A map's heap must also hold mapreduce.task.io.sort.mb.",
		},
		{
			regexp.MustCompile(`Timed out after \d+ secs|taskTimedOut: true`),
			"The task read nothing, wrote nothing and reported nothing for that long. If it is slow rather than stuck, raise " +
				"mapreduce.task.timeout (milliseconds), or have it write reporter:status:working to stderr now and then.",
		},
		{
			regexp.MustCompile(`(?:\\r|\r|\^M)['’"]?: (?:No such file|(?:command )?not found|bad interpreter)`),
			"The script has Windows line endings (CRLF). Convert it, for example with dos2unix, and submit again.",
		},
		{
			// Streaming makes a path absolute only if the file is there.
			regexp.MustCompile(`Cannot run program "[^"]*/container_\w+/(?:\./)*([^"]+)".*error(?:=|: )2\b`),
			"$1 was shipped, but what its #! line names cannot be found. Either the script has Windows line endings (CRLF), " +
				"or that interpreter is not installed on the nodes.",
		},
		{
			regexp.MustCompile(`Cannot run program "([^"]+)".*error(?:=|: )2\b`),
			"$1 is neither among the job's files nor installed on the node. If it is yours, ship it with -files.",
		},
		{
			regexp.MustCompile(`env: ['‘]?([^'’:\n]+)['’]?: No such file|: (\S+): bad interpreter`),
			"The interpreter $1$2 is not installed on the node, or not on its PATH (exit code 127 means \"not found\"). " +
				"Name one that is, or ship one with -archives.",
		},
		{
			regexp.MustCompile(`can't open file '(?:[^']*/)?([^']+)'|Can't open perl script "([^"]+)"|sh: \d+: (?:cannot|Can't) open ([^:\n]+)|(?m)^bash: ([^:\n]+): No such file`),
			"$1$2$3$4 is not among the job's files. Ship it with -files; the task finds it in its working directory, under its base name.",
		},
		{
			regexp.MustCompile(`No module named '?([\w.]+)`),
			"Python on the node has no module $1. Ship your own modules with -files, and a whole environment with -archives.",
		},
		{
			regexp.MustCompile(`subprocess failed with code 127\b`),
			"Exit code 127 means that a command was not found on the node. Install it there, or ship it with -files.",
		},
		{
			regexp.MustCompile(`subprocess failed with code 126\b|Cannot run program .*error(?:=|: )(?:13|8)\b`),
			"A command was found but could not be run: it is not executable, or was built for another system.",
		},
		{
			regexp.MustCompile(`subprocess failed with code 137\b`),
			"The program was killed with SIGKILL, most often by the kernel for want of memory. Raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb.",
		},
		{
			regexp.MustCompile(`IOException: (?:Broken pipe|Stream closed)`),
			"The program exited before it had read all its input. If it means to, set stream.minRecWrittenToEnableSkip_=0.",
		},
		{
			regexp.MustCompile(`Unexpected end of input stream|incorrect header check|not a gzip file`),
			"A compressed input file is empty, cut short, or not what its name says.",
		},
		{
			regexp.MustCompile(`Split metadata size exceeded`),
			"The job has too many splits. Combine small files, or raise mapreduce.job.split.metainfo.maxsize (-1 lifts the limit).",
		},
		{
			regexp.MustCompile(`changed on src filesystem`),
			"A cache file in HDFS was replaced while the job ran. Give each version a name of its own.",
		},
	}
})
