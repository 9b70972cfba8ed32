#!/usr/bin/env python3
"""Prints each word of the input that stop.txt does not list."""
import sys

stop: set[str] = set(open("stop.txt").read().split())
for line in sys.stdin:
    for word in line.lower().split():
        if word not in stop:
            print(word)
