package gosubmit.sandbox;

import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Puts the sandbox's SecureIOUtils in place of Hadoop's, under Kerberos. Shadowing it on the class
 * path would switch off the class archive.
 */
public final class Agent {
  private Agent() {}

  public static void premain(String classFile) throws Exception {
    Class<?> neighbour;
    try {
      neighbour = Class.forName("org.apache.hadoop.io.Writable");
    } catch (ClassNotFoundException noHadoop) {
      return; // The container then fails in its own way.
    }
    MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup())
        .defineClass(Files.readAllBytes(Path.of(classFile)));
  }
}
