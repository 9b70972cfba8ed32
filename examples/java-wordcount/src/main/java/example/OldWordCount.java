package example;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Set;
import org.apache.hadoop.filecache.DistributedCache;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;

/** {@link WordCount} in Hadoop's old API, org.apache.hadoop.mapred. */
@SuppressWarnings("deprecation") // DistributedCache
public final class OldWordCount {
  private OldWordCount() {}

  public static class Tokenizer extends MapReduceBase
      implements Mapper<LongWritable, Text, Text, IntWritable> {
    private static final IntWritable ONE = new IntWritable(1);
    private Set<String> stopWords;

    @Override
    public void configure(JobConf job) {
      try {
        stopWords = Words.stopWords(DistributedCache.getLocalCacheFiles(job));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void map(
        LongWritable offset, Text line, OutputCollector<Text, IntWritable> out, Reporter reporter)
        throws IOException {
      for (String word : Words.of(line)) {
        if (stopWords.contains(word)) {
          reporter.incrCounter("WordCount", "STOP_WORDS", 1);
        } else {
          out.collect(new Text(word), ONE);
        }
      }
    }
  }

  /** Serves as the combiner too. */
  public static class Sum extends MapReduceBase
      implements Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void reduce(
        Text word,
        Iterator<IntWritable> counts,
        OutputCollector<Text, IntWritable> out,
        Reporter reporter)
        throws IOException {
      int sum = 0;
      while (counts.hasNext()) {
        sum += counts.next().get();
      }
      out.collect(word, new IntWritable(sum));
    }
  }
}
