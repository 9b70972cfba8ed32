#!/usr/bin/env python3
import sys

for line in sys.stdin:
    item, price = line.split()
    if not price.isdigit():
        print("\x1b[2Jodd price", file=sys.stderr)
    print(item, int(price), sep="\t")
