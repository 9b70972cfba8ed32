import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.lib.LongSumReducer;
import org.apache.hadoop.mapred.lib.TokenCountMapper;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** A user's classes in both APIs. The jobs never run, so only their types matter. */
public class Counting {
  public static class NewMap extends Mapper<LongWritable, Text, Text, LongWritable> {}

  public static class NewSum extends Reducer<Text, LongWritable, Text, LongWritable> {}

  public static class OldMap extends TokenCountMapper<LongWritable> {}

  public static class OldSum extends LongSumReducer<Text> {}
}
