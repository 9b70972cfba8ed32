# Usage: sh signal.sh SIGNAL NAME=VALUE
#
# Signals the processes whose environment holds NAME=VALUE, and fails if there
# is none. YARN moves each container into a session of its own, so neither a
# process group nor a parent finds them all; the inherited variable does, and
# unlike a recorded process id it never comes to mean another process.
signal=$1 mark=$2

marked() {
	if [ -r /proc/self/environ ]; then
		grep -lszxF -e "$mark" /proc/[0-9]*/environ | cut -d/ -f3
	else
		ps -AEww -o pid= -o command= |
			awk -v mark="$mark" 'index($0 " ", " " mark " ") && !/signal\.sh/ { print $1 }'
	fi
}

pids=$(marked)
[ -n "$pids" ] || exit 1
while [ -n "$pids" ]; do
	# shellcheck disable=SC2086 # one argument for each process
	kill "-$signal" $pids 2>/dev/null
	[ "$signal" = KILL ] || break
	# A process may have forked between the search and the signal.
	sleep 0.1
	pids=$(marked)
done
exit 0
