package example;

import java.net.URI;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Runs {@link WordCount} from a main method, for "hadoop jar" and "gosubmit jar". */
public final class Driver extends Configured implements Tool {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Driver(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 3) {
      System.err.println("usage: example.Driver STOP_WORDS_IN_HDFS INPUT OUTPUT");
      return 2;
    }
    Job job = Job.getInstance(getConf(), "word count");
    job.setJarByClass(Driver.class);
    job.setMapperClass(WordCount.Tokenizer.class);
    job.setCombinerClass(WordCount.Sum.class);
    job.setReducerClass(WordCount.Sum.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    Path stopWords = FileSystem.get(getConf()).makeQualified(new Path(args[0]));
    job.addCacheFile(new URI(stopWords.toUri() + "#stop.txt"));
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));

    if (!job.waitForCompletion(true)) {
      return 1;
    }
    System.out.println("Skipped " + job.getCounters().findCounter("WordCount", "STOP_WORDS").getValue() + " stop words.");
    return 0;
  }
}
