from collections.abc import Iterator

import luigi
import luigi.contrib.hadoop
from luigi.contrib.hdfs import HdfsTarget


class Text(luigi.Task):
    dir = luigi.Parameter()

    def output(self) -> HdfsTarget:
        return HdfsTarget(self.dir + "/text")

    def run(self) -> None:
        with self.output().open("w") as text:
            text.write("to be or not to be\n")


class Words(luigi.contrib.hadoop.JobTask):
    dir = luigi.Parameter()
    pool = luigi.Parameter()
    n_reduce_tasks = 1

    def requires(self) -> Text:
        return Text(self.dir)

    def output(self) -> HdfsTarget:
        return HdfsTarget(self.dir + "/counts")

    def jobconfs(self) -> list[str]:
        return super().jobconfs() + ["mapreduce.job.ubertask.enable=true"]

    def mapper(self, line: str) -> Iterator[tuple[str, int]]:
        for word in line.split():
            yield word, 1

    def reducer(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)


class Report(luigi.Task):
    dir = luigi.Parameter()
    pool = luigi.Parameter(default="default")

    def requires(self) -> Words:
        return Words(dir=self.dir, pool=self.pool)

    def run(self) -> None:
        with HdfsTarget(self.input().path + "/part-*").open() as counts:
            print(counts.read(), end="")
