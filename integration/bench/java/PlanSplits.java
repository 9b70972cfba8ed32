import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.util.GenericOptionsParser;

/** PlanSplits [GENERIC OPTIONS] INPUT DIR: the planning of a submission, into a local directory. */
public class PlanSplits {
  public static void main(String[] all) throws Exception {
    Configuration conf = new Configuration();
    String[] args = new GenericOptionsParser(conf, all).getRemainingArgs();
    Job job = Job.getInstance(conf);
    TextInputFormat.setInputPaths(job, args[0]);
    FileSplit[] splits = new TextInputFormat().getSplits(job).toArray(new FileSplit[0]);
    Arrays.sort(splits, Comparator.comparingLong(FileSplit::getLength).reversed());
    // The raw file system spares Java the checksum files, which gosubmit does not write.
    JobSplitWriter.createSplitFiles(new Path(args[1]), job.getConfiguration(), FileSystem.getLocal(conf).getRaw(), splits);
  }
}
