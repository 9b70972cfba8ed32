import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;

/**
 * The driver that a Java programmer would write for the classes in Counting, taking the flags of
 * gosubmit run. It names the key and value classes, which gosubmit has to work out.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
class Driver extends Configured implements Tool {
  @Override
  public int run(String[] args) throws Exception {
    Map<String, String> flags = new HashMap<>();
    for (int i = 0; i < args.length; i += 2) {
      flags.put(args[i], args[i + 1]);
    }
    if (Mapper.class.isAssignableFrom(load(flags.get("--mapper")))) {
      submitNew(flags);
    } else {
      submitOld(flags);
    }
    return 0;
  }

  private Class load(String name) throws ClassNotFoundException {
    return getConf().getClassByName(name);
  }

  private void submitNew(Map<String, String> flags) throws Exception {
    Job job = Job.getInstance(getConf());
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(LongWritable.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    for (Map.Entry<String, String> flag : flags.entrySet()) {
      String value = flag.getValue();
      switch (flag.getKey()) {
        case "--jar" -> job.setJar(value);
        case "--input" -> FileInputFormat.addInputPaths(job, value);
        case "--output" -> FileOutputFormat.setOutputPath(job, new Path(value));
        case "--reduces" -> job.setNumReduceTasks(Integer.parseInt(value));
        case "--mapper" -> job.setMapperClass(load(value));
        case "--combiner" -> job.setCombinerClass(load(value));
        case "--reducer" -> job.setReducerClass(load(value));
        case "--partitioner" -> job.setPartitionerClass(load(value));
        case "--input-format" -> job.setInputFormatClass(load(value));
        case "--output-format" -> job.setOutputFormatClass(load(value));
        case "--sort-comparator" -> job.setSortComparatorClass(load(value));
        case "--grouping-comparator" -> job.setGroupingComparatorClass(load(value));
        default -> throw new IllegalArgumentException(flag.getKey());
      }
    }
    job.submit();
  }

  private void submitOld(Map<String, String> flags) throws Exception {
    JobConf job = new JobConf(getConf());
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(LongWritable.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    for (Map.Entry<String, String> flag : flags.entrySet()) {
      String value = flag.getValue();
      switch (flag.getKey()) {
        case "--jar" -> job.setJar(value);
        case "--input" -> org.apache.hadoop.mapred.FileInputFormat.addInputPaths(job, value);
        case "--output" -> org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(job, new Path(value));
        case "--reduces" -> job.setNumReduceTasks(Integer.parseInt(value));
        case "--mapper" -> job.setMapperClass(load(value));
        case "--combiner" -> job.setCombinerClass(load(value));
        case "--reducer" -> job.setReducerClass(load(value));
        case "--partitioner" -> job.setPartitionerClass(load(value));
        case "--input-format" -> job.setInputFormat(load(value));
        case "--output-format" -> job.setOutputFormat(load(value));
        case "--sort-comparator" -> job.setOutputKeyComparatorClass(load(value));
        case "--grouping-comparator" -> job.setOutputValueGroupingComparator(load(value));
        default -> throw new IllegalArgumentException(flag.getKey());
      }
    }
    new JobClient(job).submitJob(job);
  }
}
