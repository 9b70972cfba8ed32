import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** SubmitLoop WARM-UP COUNT THREADS STREAMING-OPTIONS: times submissions from a warm JVM. */
public class SubmitLoop {
  public static void main(String[] args) throws Exception {
    String[] options = Arrays.copyOfRange(args, 3, args.length);
    submit(Integer.parseInt(args[0]), 16, options);
    long start = System.nanoTime();
    submit(Integer.parseInt(args[1]), Integer.parseInt(args[2]), options);
    System.out.println("nanoseconds " + (System.nanoTime() - start));
  }

  private static void submit(int count, int threads, String[] options) throws Exception {
    Callable<Integer> once = () -> ToolRunner.run(new StreamJob(), options);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Integer> status : pool.invokeAll(Collections.nCopies(count, once))) {
        if (status.get() != 0) {
          throw new IllegalStateException("a submission ended with status " + status.get());
        }
      }
    } finally {
      pool.shutdown();
    }
  }
}
