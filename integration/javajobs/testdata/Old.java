package acme;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.NLineInputFormat;

/** Old-API classes. */
public class Old {
  public static class Upper extends MapReduceBase implements Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    public void map(LongWritable at, Text line, OutputCollector<Text, LongWritable> out, Reporter r)
        throws IOException {
      out.collect(new Text(line.toString().toUpperCase()), at);
    }
  }

  public static class Batches extends NLineInputFormat {}

  public static class OwnBatches extends NLineInputFormat {
    @Override
    public void configure(JobConf job) {}
  }
}
