"""The examples' word count for streaming, with a choice of two mappers."""

import re
import sys
from collections import Counter
from itertools import groupby

WORD = re.compile(r"[^\W\d_]+")


def read_stop_words() -> set[str]:
    with open("stop.txt", encoding="utf-8") as stop_list:
        return set(WORD.findall(stop_list.read().lower()))


def report_skipped(count: int) -> None:
    print(f"reporter:counter:WordCount,STOP_WORDS,{count}", file=sys.stderr)


def emit_each() -> None:
    """Writes a record for each word, as the Java and Go mappers do."""
    stop_words, skipped = read_stop_words(), 0
    for line in sys.stdin:
        words = WORD.findall(line.lower())
        records = [f"{word}\t1\n" for word in words if word not in stop_words]
        skipped += len(words) - len(records)
        sys.stdout.write("".join(records))
    report_skipped(skipped)


def count_in_memory() -> None:
    """Does by hand what package mr does with a Combine function."""
    counts: Counter[str] = Counter()
    for line in sys.stdin:
        counts.update(WORD.findall(line.lower()))
    report_skipped(sum(counts.pop(word, 0) for word in read_stop_words()))
    sys.stdout.writelines(f"{word}\t{count}\n" for word, count in counts.items())


def add_up() -> None:
    for word, records in groupby((line.split("\t") for line in sys.stdin), key=lambda record: record[0]):
        sys.stdout.write(f"{word}\t{sum(int(count) for _, count in records)}\n")


{"emit": emit_each, "count": count_in_memory, "sum": add_up}[sys.argv[1]]()
