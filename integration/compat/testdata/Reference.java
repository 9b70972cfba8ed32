import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.pipes.Submitter;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.StringUtils;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Answers the tests' questions with Hadoop's own classes, so that they all share one JVM.
 * A question is a JSON list of strings, posted to its name; an answer is a JSON object of strings.
 */
public class Reference {
  interface Question {
    Map<String, String> answer(String[] args) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    // Each of these registers its site files and its deprecated keys.
    new HdfsConfiguration();
    new JobConf();
    new YarnConfiguration();

    Recorder recorder = new Recorder();
    HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    Map.<String, Question>of(
            "defaults", a -> Configurations.defaults(),
            "deprecated", a -> Configurations.deprecated(),
            "load", Configurations::load,
            "parse", a -> Configurations.parse(a[0]),
            "write", Configurations::write,
            "recorder", a -> Map.of("address", recorder.address()),
            "submit", a -> submit(recorder, a),
            "received", a -> recorder.take(a[0]))
        .forEach((name, question) -> serve(server, name, question));
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    System.err.println("answering at 127.0.0.1:" + server.getAddress().getPort() + ".");
  }

  private static void serve(HttpServer server, String name, Question question) {
    ObjectMapper json = new ObjectMapper();
    server.createContext("/" + name, exchange -> {
      Map<String, String> answer;
      try {
        answer = question.answer(json.readValue(exchange.getRequestBody(), String[].class));
      } catch (Throwable thrown) {
        answer = Map.of("thrown", StringUtils.stringifyException(thrown));
      }
      exchange.sendResponseHeaders(200, 0);
      json.writeValue(exchange.getResponseBody(), answer);
    });
  }

  /** Runs a command line, which begins with gosubmit's name for the tool. */
  private static Map<String, String> submit(Recorder recorder, String[] args) throws Exception {
    Tool tool = switch (args[0]) {
      case "streaming" -> new StreamJob();
      case "job" -> new JobClient();
      case "pipes" -> new Submitter();
      case "run" -> new Driver();
      default -> throw new IllegalArgumentException(args[0]);
    };
    Callable<Integer> client = () -> ToolRunner.run(new Configuration(), tool, Arrays.copyOfRange(args, 1, args.length));
    int status = tool instanceof Submitter ? recorder.withoutWaiting(client) : client.call();
    return Map.of("status", String.valueOf(status));
  }
}
