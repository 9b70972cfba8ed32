import java.io.File;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** What Hadoop's Configuration class makes of files and values. */
class Configurations {
  /** The unexpanded values of the four *-default.xml. */
  static Map<String, String> defaults() {
    Configuration conf = new Configuration(false);
    for (String part : new String[] {"core", "hdfs", "mapred", "yarn"}) {
      conf.addResource(part + "-default.xml");
    }
    Map<String, String> values = new TreeMap<>();
    conf.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    return values;
  }

  static Map<String, String> deprecated() throws Exception {
    Object context = ((AtomicReference<?>) field(new Configuration(false), "deprecationContext")).get();
    Map<String, String> renamed = new TreeMap<>();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) field(context, "deprecatedKeyMap")).entrySet()) {
      renamed.put((String) entry.getKey(), String.join(",", (String[]) field(entry.getValue(), "newKeys")));
    }
    return renamed;
  }

  private static Object field(Object owner, String name) throws Exception {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  /**
   * Loads args[0] as the configuration directory and the other arguments as -conf files. Gives the
   * expanded value of each key that does not come from the defaults, and "final KEY" if it is final.
   */
  static Map<String, String> load(String[] args) {
    Configuration conf = new Configuration();
    conf.setClassLoader(new ClassLoader() {
      @Override
      public URL getResource(String name) {
        if (name.endsWith("-default.xml")) {
          return Configuration.class.getClassLoader().getResource(name);
        }
        File file = new File(args[0], name);
        try {
          return file.exists() ? file.toURI().toURL() : null;
        } catch (MalformedURLException e) {
          throw new UncheckedIOException(e);
        }
      }
    });
    for (int i = 1; i < args.length; i++) {
      conf.addResource(new Path(args[i]));
    }
    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<String, String> entry : conf) {
      String key = entry.getKey();
      String[] sources = conf.getPropertySources(key);
      if (!sources[sources.length - 1].endsWith("-default.xml")) {
        values.put(key, conf.get(key));
        if (conf.getFinalParameters().contains(key)) {
          values.put("final " + key, "true");
        }
      }
    }
    return values;
  }

  /** Reads one value with each of the typed getters. */
  static Map<String, String> parse(String value) {
    Configuration conf = new Configuration(false);
    conf.set("k", value);
    return Map.of(
        "strings", orRefused(() -> conf.getTrimmedStrings("k").length + ":" + String.join("|", conf.getTrimmedStrings("k"))),
        "bool", orRefused(() -> conf.getBoolean("k", false) + " " + conf.getBoolean("k", true)),
        "int", orRefused(() -> conf.getInt("k", 0)),
        "long", orRefused(() -> conf.getLong("k", 0)),
        "size", orRefused(() -> conf.getLongBytes("k", 0)),
        "duration", orRefused(() -> conf.getTimeDuration("k", 0, TimeUnit.MILLISECONDS, TimeUnit.NANOSECONDS)));
  }

  private static String orRefused(Callable<Object> getter) {
    try {
      return getter.call().toString();
    } catch (Exception e) {
      return "refused";
    }
  }

  /** Writes keys and values, given in turn, as a job.xml. */
  static Map<String, String> write(String[] args) throws Exception {
    Configuration conf = new Configuration(false);
    for (int i = 0; i < args.length; i += 2) {
      conf.set(args[i], args[i + 1]);
    }
    StringWriter xml = new StringWriter();
    conf.writeXml(xml);
    return Map.of("xml", xml.toString());
  }
}
