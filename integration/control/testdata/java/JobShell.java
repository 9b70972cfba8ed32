import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs "mapred job" for each line of tab-separated arguments on stdin. Each answer is a line with
 * the exit status and the length of the output, and then the output.
 */
public final class JobShell {
  public static void main(String[] unused) throws Exception {
    PrintStream answers = System.out;
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = commands.readLine()) != null; ) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      System.setOut(new PrintStream(output, true, "UTF-8"));
      int status = 1; // as for an uncaught exception
      try {
        JobConf conf = new JobConf();
        conf.setInt("yarn.app.mapreduce.client.job.max-retries", 0);
        status = ToolRunner.run(conf, new JobClient(), line.split("\t")) & 0xff;
      } catch (Exception e) {
        e.printStackTrace();
      }
      answers.println(status + " " + output.size());
      output.writeTo(answers);
      answers.flush();
    }
    System.exit(0);
  }
}
