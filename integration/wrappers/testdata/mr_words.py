from collections.abc import Iterator

from mrjob.job import MRJob


class Words(MRJob):
    def mapper(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        for word in line.split():
            if word == "gristle":
                raise ValueError("cannot digest " + word)
            self.increment_counter("words", "seen")
            yield word, 1

    def reducer(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)


if __name__ == "__main__":
    Words.run()
