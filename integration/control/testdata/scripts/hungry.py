#!/usr/bin/env python3
import time

ballast: bytes = b"x" * (600 << 20)
time.sleep(600)
