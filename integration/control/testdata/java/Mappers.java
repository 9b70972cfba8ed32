import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Mappers that fail. */
public final class Mappers {
  public static final class Parsing extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      Integer.parseInt(line.toString());
    }
  }

  public static final class Dependent extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      new Library();
    }
  }
}

/** The test leaves this class out of the job's jar. */
final class Library {}
