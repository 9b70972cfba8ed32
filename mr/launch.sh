#!/usr/bin/env bash
# Starts a Go job's program. The task's JVM waits for the program to connect until
# the task times out, so this reports a program that ends without having done so.
# It must be bash: other shells drop the JVM's variables, whose names have dots
# before Hadoop 3.5.

# The JVM shares stderr without appending, and its last words would overwrite ours.
printf '%512s\n' '' >&2

./gosubmit-task
status=$?
case $status in
100 | 101) exit ;;
0) echo "The program ended without running its task: call mr.Main, mr.Drive or mr.Serve first thing in main." ;;
126 | 127) echo "The program cannot run on this node ($(uname -sm)): build one that can, with CGO_ENABLED=0 GOOS=linux GOARCH=..., and pass it as --task-binary." ;;
137) echo "The program was killed, most likely for want of memory: raise mapreduce.map.memory.mb or mapreduce.reduce.memory.mb." ;;
*) echo "The program exited with status $status." ;;
esac >&2
port=$(printenv mapreduce.pipes.command.port || printenv mapreduce_pipes_command_port)
{ : <>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null
