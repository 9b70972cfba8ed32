package acme;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.LineRecordReader;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** New-API classes in the shapes that users write, right and wrong. */
public class Job {
  public static class Words extends base.LineMapper<IntWritable> {}

  public static class Mean extends Reducer<Text, IntWritable, Text, DoubleWritable> {}

  public static class ByLetter extends Partitioner<Text, Writable> {
    @Override
    public int getPartition(Text key, Writable value, int parts) {
      return key.charAt(0) % parts;
    }
  }

  public static class Vague extends Mapper<Object, Object, Writable, Writable> {}

  public static class Strings extends Mapper<Object, Text, String, IntWritable> {}

  public static class Arrays extends Mapper<Object, Text, Text, ArrayWritable> {}

  public static class Points extends Mapper<Object, Text, Point, Text> {}

  public static class Pairs extends Mapper<Text, Text, Text, Text> {}

  public class NotStatic extends Mapper<Object, Text, Text, Text> {}

  public static class Point implements Writable {
    @Override
    public void write(DataOutput out) {}

    @Override
    public void readFields(DataInput in) {}
  }

  public static class Lines extends FileInputFormat<LongWritable, Text> {
    @Override
    public RecordReader<LongWritable, Text> createRecordReader(InputSplit s, TaskAttemptContext c) {
      return new LineRecordReader();
    }
  }

  public static class Combined extends CombineTextInputFormat {}

  public static class SmallCombined extends CombineTextInputFormat {
    public SmallCombined() {
      setMaxSplitSize(1);
    }
  }

  public static class Whole extends TextInputFormat {
    @Override
    protected boolean isSplitable(JobContext context, Path file) {
      return false;
    }
  }

  public static class WholeToo extends Whole {}

  public static class Report extends TextOutputFormat<Text, Text> {}

  public static class Overwriting extends TextOutputFormat<Text, Text> {
    @Override
    public void checkOutputSpecs(JobContext context) throws IOException {}
  }
}
