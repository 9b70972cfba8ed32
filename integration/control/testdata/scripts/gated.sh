#!/bin/sh
# Copies its input once the test has opened the gate, and leaves if the test is gone.
echo "waiting at the gate" >&2
echo "reporter:counter:Gate,Arrivals,1" >&2
echo $PPID >"$GATE/arriving" && mv "$GATE/arriving" "$GATE/arrived"
while [ -d "$GATE" ] && [ ! -e "$GATE/open" ]; do sleep 0.2; done
exec cat
