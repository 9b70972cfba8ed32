package gosubmit.sandbox;

import java.util.List;
import org.apache.hadoop.net.DNSToSwitchMapping;

/**
 * Puts datanodeN.localhost in /rackN and any other host in /rack1. Hadoop's own mappings look at
 * the IP address, which all of the sandbox's DataNodes share.
 */
public final class Racks implements DNSToSwitchMapping {
  @Override
  public List<String> resolve(List<String> hosts) {
    return hosts.stream()
        .map(host -> "/rack" + (host.startsWith("datanode") ? host.replaceAll("\\D", "") : "1"))
        .toList();
  }

  @Override
  public void reloadCachedMappings() {}

  @Override
  public void reloadCachedMappings(List<String> hosts) {}
}
