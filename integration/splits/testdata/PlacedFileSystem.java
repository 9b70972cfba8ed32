import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.functional.RemoteIterators;

/** HDFS with its block locations fixed. The type placement in placement_test.go is its twin. */
public class PlacedFileSystem extends DistributedFileSystem {
  static volatile JsonNode placement;

  @Override
  public BlockLocation[] getFileBlockLocations(Path file, long start, long length) throws IOException {
    return place(file, super.getFileBlockLocations(file, start, length));
  }

  @Override
  protected RemoteIterator<LocatedFileStatus> listLocatedStatus(Path dir, PathFilter filter) throws IOException {
    return RemoteIterators.mappingRemoteIterator(super.listLocatedStatus(dir, filter), status -> {
      place(status.getPath(), status.getBlockLocations());
      return status;
    });
  }

  private static BlockLocation[] place(Path file, BlockLocation[] blocks) throws IOException {
    if (!placement.get("Fixed").asBoolean()) {
      return blocks;
    }
    for (BlockLocation block : blocks) {
      List<String[]> replicas = placement.get("Nodes").asInt() == 0 ? sorted(block) : invented(file, block);
      block.setHosts(replicas.stream().map(r -> r[0]).toArray(String[]::new));
      block.setTopologyPaths(replicas.stream().map(r -> r[1]).toArray(String[]::new));
    }
    return blocks;
  }

  private static List<String[]> sorted(BlockLocation block) throws IOException {
    List<String[]> replicas = new ArrayList<>();
    for (int i = 0; i < block.getHosts().length; i++) {
      replicas.add(new String[] {block.getHosts()[i], block.getTopologyPaths()[i]});
    }
    replicas.sort(Comparator.comparing(r -> r[0]));
    return replicas;
  }

  private static List<String[]> invented(Path file, BlockLocation block) {
    int nodes = placement.get("Nodes").asInt();
    int racks = placement.get("Racks").asInt();
    int fewest = placement.get("FewestReplicas").asInt();
    CRC32 crc = new CRC32();
    crc.update((file.toUri().getPath() + "@" + block.getOffset()).getBytes(StandardCharsets.UTF_8));
    long hash = crc.getValue();
    List<String[]> replicas = new ArrayList<>();
    for (long i = 0; i < Math.max(fewest, hash % 5); i++) {
      long node = (hash / 5 + i * 3) % nodes;
      String rack = racks == 0 ? "/default-rack" : "/rack" + node % racks;
      replicas.add(new String[] {"node" + node + ".test", rack + "/10.0.0." + node + ":9866"});
    }
    return replicas;
  }
}
