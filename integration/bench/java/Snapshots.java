import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** Snapshots create|delete DIR: ten snapshots of a directory. */
public class Snapshots {
  public static void main(String[] args) throws Exception {
    Path dir = new Path(args[1]);
    DistributedFileSystem fs = (DistributedFileSystem) dir.getFileSystem(new Configuration());
    fs.allowSnapshot(dir);
    for (int i = 0; i < 10; i++) {
      if (args[0].equals("create")) {
        fs.createSnapshot(dir, "s" + i);
      } else {
        fs.deleteSnapshot(dir, "s" + i);
      }
    }
  }
}
