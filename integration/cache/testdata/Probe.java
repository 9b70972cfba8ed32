package probe;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Writes down what a task sees. Each line of its input is a question, which it answers. */
@SuppressWarnings("deprecation")
public class Probe extends Mapper<Object, Text, Text, Text> {
  @Override
  protected void map(Object offset, Text question, Context context)
      throws IOException, InterruptedException {
    String[] words = question.toString().split(" ", 2);
    String answer;
    try {
      answer = answer(words[0], words[1], context);
    } catch (IOException e) {
      answer = e.toString();
    }
    context.write(question, new Text(answer));
  }

  private String answer(String verb, String name, Context context) throws IOException {
    switch (verb) {
      case "file":
        return new String(Files.readAllBytes(new File(name).toPath()), StandardCharsets.UTF_8);
      case "resource":
        try (InputStream in = getClass().getClassLoader().getResourceAsStream(name)) {
          return in == null ? "missing" : IOUtils.toString(in, "UTF-8").replace('\n', ' ');
        }
      case "local":
        return links(name.equals("files") ? context.getLocalCacheFiles() : context.getLocalCacheArchives());
      default:
        return getClass().getClassLoader().getClass().getSimpleName();
    }
  }

  /** Lists paths as seen from the working directory, and marks those that lead nowhere. */
  private static String links(Path[] paths) {
    StringBuilder links = new StringBuilder();
    for (Path path : paths) {
      URI uri = path.toUri();
      String link = uri.getPath().substring(System.getenv("PWD").length() + 1);
      links.append(link).append(new File(uri.getPath()).exists() ? "|" : "!|");
    }
    return links.toString();
  }
}
