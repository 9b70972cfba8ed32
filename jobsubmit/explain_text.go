package jobsubmit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file boils Hadoop's diagnostics and a container's logs down to a Cause.

const (
	logTailBytes    = 16 << 10
	syslogHeadBytes = 256 << 10 // a task names its split as it starts
	stderrLines     = 20
	traceFrames     = 6
	longestLine     = 1000
)

var (
	failedTaskPattern = lazyPattern(`Task failed task_(\w+)`)
	splitPattern      = lazyPattern(`MapTask: Processing split: (.+)`)
	uberLaunchPattern = lazyPattern(`LocalContainerLauncher: .*CONTAINER_REMOTE_LAUNCH .* taskAttempt (\w+)`)
	fileSplitPattern  = lazyPattern(`^\w+:/.*:\d+\+\d+`)
	stampPattern      = lazyPattern(`\[\d{4}-\d\d-\d\d [\d:.]+\] ?`)
	framePattern      = lazyPattern(`^\s+(at |\.\.\. \d+ more)`)
	// foreignFramePattern is a frame of Hadoop or the JDK.
	foreignFramePattern = lazyPattern(`^\s+at (org\.apache\.hadoop\.(mapred|mapreduce|streaming|conf|util|security|io|fs|hdfs|ipc|yarn|service)\.|javax?\.|jdk\.|sun\.)`)
	// jvmNoisePattern is what a healthy task's JVM writes to stderr.
	jvmNoisePattern = lazyPattern(`^(log4j:WARN|SLF4J|Picked up \w*JAVA_\w+|OpenJDK .* warning:|NOTE: Picked up|WARNING: (An illegal reflective|Illegal reflective|Please consider reporting|Use --illegal-access|All illegal access)|\w{3} \d\d, \d{4} .* (com\.sun|org\.glassfish)\.jersey|INFO: (Registering|Initiating Jersey|Binding) )`)
	// cleanUpNoisePattern is a harmless complaint of a master, whose stderr is also its uber tasks'.
	cleanUpNoisePattern = lazyPattern(`Error while trying to clean up previous job's temporary files.*(?:\n\tat .*)*\n*`)
	// yarnTailPattern is the end of a container's stderr, as YARN quotes it.
	yarnTailPattern = lazyPattern(`(?s)Last \d+ bytes of stderr :\n(.*?)(?:\n\n\n|\nFor more detailed output[^\n]*|$)`)
	// workDirPattern is a container's working directory, which buries the names of the job's files.
	workDirPattern    = lazyPattern(`/[^\s"':]*/appcache/application_\w+/container_\w+/(?:\./)*`)
	masterExitPattern = lazyPattern(`^Application \w+ failed \d+ times.* due to AM Container .* exitCode: (-?\d+)$`)
	particulars       = lazyPattern(`'[^']*'|"[^"]*"|\S*\d\S*`)
	exitCodePattern   = lazyPattern(`(?i)code:? +-?\d+`)
)

// A rewording says something of a text that matches. $1 stands for the first group.
type rewording struct {
	pattern *regexp.Regexp
	says    string
}

// reword returns what the first match says, if there is one.
func reword(text string, table []rewording) string {
	for _, entry := range table {
		if at := entry.pattern.FindStringSubmatchIndex(text); at != nil {
			return string(entry.pattern.ExpandString(nil, entry.says, text, at))
		}
	}
	return ""
}

// gists reword the diagnostics whose first line would mislead.
var gists = sync.OnceValue(func() []rewording {
	return []rewording{
		{regexp.MustCompile(`(?s)beyond (?:the 'PHYSICAL'|physical) memory limit.*?Current usage: ([^;]*)`), "the container was killed for its size: $1"},
		{regexp.MustCompile(`(?s)beyond (?:the 'VIRTUAL'|virtual) memory limit.*?Current usage: [^;]*; ([^\n]*? used)`), "the container was killed for its size: $1"},
		{regexp.MustCompile(`Timed out after (\d+) secs|timeout set: (\d+)s, taskTimedOut: true`), "the task timed out after $1$2 s"},
		{regexp.MustCompile(`timeout set: (\d+)s, taskStuck: true`), "the task had not started after $1 s"},
		{regexp.MustCompile(`subprocess failed with code (\d+)`), "the program exited with code $1"},
		{regexp.MustCompile(`Cannot run program "(?:[^"]*/container_\w+/(?:\./)*)?([^"]*)".*?: (?:Exec failed, )?error(?:=|: )\d+,? (.*)`), "$1 could not be started: $2"},
		{regexp.MustCompile(`(?s)(?:EOFException|SocketException).*?at org\.apache\.hadoop\.mapred\.pipes\.BinaryProtocol`), "the program ended before its task did"},
		{regexp.MustCompile(`Task failed (task_\w+)\s+` + tasksFailed), "$1 failed"},
	}
})

// describe fills in the cause's texts. logs may lack any of stderr and stdout.
func (c *Cause) describe(diagnostics string, logs map[string]string) {
	diagnostics = stampPattern().ReplaceAllString(diagnostics, "")
	stderr := logs["stderr"]
	if quoted := yarnTailPattern().FindStringSubmatch(diagnostics); stderr == "" && quoted != nil {
		stderr = quoted[1]
	}
	// A JVM that cannot start says why on stdout.
	if c.Stderr = lastLines(stderr); c.Stderr == "" && strings.Contains(logs["stdout"], "initialization of VM") {
		c.Stderr = lastLines(logs["stdout"])
	}
	c.Hint = reword(diagnostics+"\n"+c.Stderr+"\n", hints())
	if c.Error = reword(diagnostics, gists()); c.Error != "" {
		return
	}
	c.Error, c.Trace = rootException(yarnTailPattern().ReplaceAllString(diagnostics, ""))
	c.Error = masterExitPattern().ReplaceAllString(c.Error, "its master exited with code $1")
	c.Error = clip(cmp.Or(c.Error, "Hadoop gives no reason"))
}

// rootException returns the innermost cause of the Java exception in text, and
// its telling frames: the first few, and the first of the job's own code. Without
// an exception it returns text's first line, and the next few.
func rootException(text string) (message, trace string) {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return "", ""
	}
	head := max(0, slices.IndexFunc(lines, framePattern().MatchString)-1)
	if !slices.ContainsFunc(lines, framePattern().MatchString) {
		rest := slices.DeleteFunc(lines[1:], isYARNBoilerplate)
		return strings.TrimSpace(strings.TrimPrefix(lines[0], "Error: ")), strings.Join(rest[:min(len(rest), traceFrames)], "\n")
	}
	// An exception's message may run over several lines.
	for i := head; i >= 0; i-- {
		if exceptionPattern().MatchString(lines[i]) {
			head = i
			break
		}
	}
	for i, line := range lines {
		if strings.HasPrefix(line, "Caused by: ") {
			head = i
		}
	}
	var kept []string
	ownSeen, inFrames := false, false
	for _, line := range lines[head+1:] {
		isFrame := framePattern().MatchString(line)
		if inFrames && !isFrame {
			break
		}
		inFrames = isFrame
		own := isFrame && isOwnFrame(line)
		if len(kept) < traceFrames || own && !ownSeen {
			kept = append(kept, clip(strings.TrimSpace(line)))
		}
		ownSeen = ownSeen || own
	}
	message = strings.TrimPrefix(strings.TrimPrefix(lines[head], "Caused by: "), "Error: ")
	return strings.TrimSpace(message), strings.Join(kept, "\n")
}

var (
	exceptionPattern   = lazyPattern(`\w\.\w+(Exception|Error)\b`)
	boilerplatePattern = lazyPattern(`^(Container id:|Exit code:|Container exited with|Last \d+ bytes of|For more detailed output|Failing this attempt\.Diagnostics: Exception from container-launch|\. Failing the application|Container killed)`)
)

func isYARNBoilerplate(line string) bool { return boilerplatePattern().MatchString(line) }

// lastLines returns the end of a log, without what the JVM and Hadoop add to it.
func lastLines(log string) string {
	// YARN sends SIGQUIT to a task that has timed out, and Go then dumps its threads and registers.
	log, _, _ = strings.Cut(log, "SIGQUIT: quit\nPC=")
	log = cleanUpNoisePattern().ReplaceAllString(log, "")
	lines := slices.DeleteFunc(strings.Split(strings.TrimRight(log, "\n"), "\n"), jvmNoisePattern().MatchString)
	if len(lines) > stderrLines {
		lines = shortenTraces(lines)
	}
	lines = lines[max(0, len(lines)-stderrLines):]
	for i, line := range lines {
		lines[i] = clip(workDirPattern().ReplaceAllString(strings.TrimRight(line, " "), ""))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// shortenTraces keeps the telling frames of each stack trace, so that the rest
// do not push its exception out of sight.
func shortenTraces(lines []string) []string {
	const cut = "\t..."
	var kept []string
	depth, ownSeen := 0, false
	for _, line := range lines {
		if !framePattern().MatchString(line) {
			kept, depth, ownSeen = append(kept, line), 0, false
			continue
		}
		own := isOwnFrame(line)
		switch depth++; {
		case depth <= traceFrames || own && !ownSeen:
			kept = append(kept, line)
		case kept[len(kept)-1] != cut:
			kept = append(kept, cut)
		}
		ownSeen = ownSeen || own
	}
	return kept
}

func isOwnFrame(frame string) bool {
	return !foreignFramePattern().MatchString(frame) && !strings.Contains(frame, "... ")
}

func clip(line string) string {
	if len(line) <= longestLine {
		return line
	}
	return strings.ToValidUTF8(line[:longestLine], "") + "..."
}

// inputOf finds a map's split in its syslog, or else in the status that most
// record readers set.
func inputOf(attempt AttemptID, syslog, status string) string {
	// An uber job has one log, in which the attempts run in the order of their launches.
	if runs := strings.Split(syslog, "local.dir for uber task: ")[1:]; len(runs) > 0 {
		launches := uberLaunchPattern().FindAllStringSubmatch(syslog, len(runs))
		syslog = ""
		if i := slices.IndexFunc(launches, func(launch []string) bool { return launch[1] == attempt.String() }); i >= 0 {
			syslog = runs[i]
		}
	}
	if splits := splitPattern().FindAllStringSubmatch(syslog, 2); len(splits) == 1 {
		return clip(strings.TrimSpace(splits[0][1]))
	}
	return clip(fileSplitPattern().FindString(status))
}

// masterCrash returns the exception with which a master's syslog ends, if any.
func masterCrash(syslog string) string {
	_, crash, _ := strings.Cut(syslog, "Error starting MRAppMaster")
	return crash
}

// neverLaunched recognises a container that has no logs to wait for, because
// its files could not be fetched.
func neverLaunched(diagnostics string) bool {
	return strings.Contains(diagnostics, "exitCode: -1000") || strings.Contains(diagnostics, "FSDownload")
}

// kind is the same for failures that differ only in particulars, such as the
// record that a program choked on.
func (c Cause) kind() string {
	stderr := strings.Split(c.Stderr, "\n")
	where, _, _ := strings.Cut(c.Trace, "\n")
	ending := c.Error + "\n" + strings.Join(stderr[max(0, len(stderr)-2):], "\n")
	return c.Hint + exitCodePattern().FindString(c.Error) + where + particulars().ReplaceAllString(ending, "")
}
