import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;

/**
 * Fills a directory with the files whose blocks are easy to get wrong, and prints what Hadoop's
 * client sees of them. It keeps some of them open until its input ends.
 */
public class Namespace {
  static final int BLOCK = 1024;
  static DistributedFileSystem fs;

  public static void main(String[] args) throws Exception {
    Path root = new Path(args[0]);
    fs = (DistributedFileSystem) root.getFileSystem(new Configuration());
    Path live = new Path(root, "live");
    Path striped = new Path(root, "striped");

    write(new Path(live, "empty"), 0, BLOCK).close();
    write(new Path(live, "closed"), 2500, BLOCK).close();
    write(new Path(live, "open-unwritten"), 0, BLOCK);
    write(new Path(live, "open-flushed"), 2500, BLOCK).hflush();
    ((HdfsDataOutputStream) write(new Path(live, "open-synced"), 2500, BLOCK))
        .hsync(EnumSet.of(HdfsDataOutputStream.SyncFlag.UPDATE_LENGTH));
    write(new Path(live, "grown"), 1500, BLOCK).close();
    fs.allowSnapshot(live);
    Path snapshot = fs.createSnapshot(live, "before");
    try (FSDataOutputStream out = fs.append(new Path(live, "grown"))) {
      out.write(new byte[1000]);
    }

    openDirectory(striped);
    fs.setErasureCodingPolicy(striped, "XOR-2-1-1024k");
    write(new Path(striped, "small"), 10, 1 << 20).close();
    write(new Path(striped, "two-groups"), 3 << 20, 1 << 20).close();

    fs.setQuota(openDirectory(new Path(root, "no-names")), 1, HdfsConstants.QUOTA_DONT_SET);
    fs.setQuota(openDirectory(new Path(root, "no-space")), HdfsConstants.QUOTA_DONT_SET, 1000);

    Thread.sleep(1000); // the last replicas are reported after close returns
    for (Path dir : List.of(live, snapshot, striped)) {
      for (RemoteIterator<LocatedFileStatus> i = fs.listLocatedStatus(dir); i.hasNext(); ) {
        LocatedFileStatus listed = i.next();
        print("listed", listed, listed.getBlockLocations());
        FileStatus alone = fs.getFileStatus(listed.getPath());
        print("alone", alone, fs.getFileBlockLocations(alone, 0, alone.getLen()));
      }
    }
    System.out.flush();
    System.err.println("ready");
    System.in.readAllBytes();
    fs.close();
  }

  static Path openDirectory(Path dir) throws IOException {
    fs.mkdirs(dir);
    fs.setPermission(dir, new FsPermission((short) 0777));
    return dir;
  }

  static FSDataOutputStream write(Path file, int size, long blockSize) throws IOException {
    FSDataOutputStream out = fs.create(file, false, 4096, (short) 3, blockSize);
    for (int i = 0; i < size; i++) {
      out.write(i % 251);
    }
    return out;
  }

  static void print(String how, FileStatus file, BlockLocation[] blocks) throws IOException {
    System.out.printf("%s %s size=%d block=%d replication=%d striped=%b time=%d", how, file.getPath(),
        file.getLen(), file.getBlockSize(), file.getReplication(), file.isErasureCoded(), file.getModificationTime());
    for (BlockLocation block : blocks) {
      List<String> replicas = new ArrayList<>();
      for (int i = 0; i < block.getHosts().length; i++) {
        replicas.add(block.getHosts()[i] + "=" + block.getTopologyPaths()[i]);
      }
      replicas.sort(null);
      System.out.printf(" %d+%d@%s", block.getOffset(), block.getLength(), String.join(",", replicas));
    }
    System.out.println();
  }
}
