package example;

import java.io.IOException;
import java.util.Set;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Counts the words that are not on a stop-word list. It needs no main method. */
public final class WordCount {
  private WordCount() {}

  public static class Tokenizer extends Mapper<LongWritable, Text, Text, IntWritable> {
    private static final IntWritable ONE = new IntWritable(1);
    private Set<String> stopWords;

    @Override
    @SuppressWarnings("deprecation") // getLocalCacheFiles
    protected void setup(Context context) throws IOException {
      stopWords = Words.stopWords(context.getLocalCacheFiles());
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : Words.of(line)) {
        if (stopWords.contains(word)) {
          context.getCounter("WordCount", "STOP_WORDS").increment(1);
        } else {
          context.write(new Text(word), ONE);
        }
      }
    }
  }

  /** Serves as the combiner too. */
  public static class Sum extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      int sum = 0;
      for (IntWritable count : counts) {
        sum += count.get();
      }
      context.write(word, new IntWritable(sum));
    }
  }
}
