package example;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;

/** What the mappers of both APIs share. */
final class Words {
  /** The stop-word list's link name: {@code -files stop.txt} or {@code -files en.txt#stop.txt}. */
  private static final String STOP_LIST = "stop.txt";

  private static final Pattern WORD = Pattern.compile("\\p{L}+");

  private Words() {}

  static List<String> of(Text line) {
    List<String> words = new ArrayList<>();
    for (Matcher m = WORD.matcher(line.toString()); m.find(); ) {
      words.add(m.group().toLowerCase(Locale.ROOT));
    }
    return words;
  }

  /**
   * Reads the list in both of the ways that a task can reach a cache file. A real job needs only
   * one, and the link name is the simpler.
   */
  static Set<String> stopWords(Path[] localCacheFiles) throws IOException {
    Set<String> byLinkName = read(STOP_LIST);
    for (Path file : localCacheFiles) {
      if (file.getName().equals(STOP_LIST) && read(file.toUri().getPath()).equals(byLinkName)) {
        return byLinkName;
      }
    }
    throw new IOException("getLocalCacheFiles does not lead to " + STOP_LIST);
  }

  private static Set<String> read(String file) throws IOException {
    return new HashSet<>(of(new Text(Files.readAllBytes(Paths.get(file)))));
  }
}
