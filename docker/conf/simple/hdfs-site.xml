<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Containers are known by name: their addresses may change, and resolve back to other names. -->
  <property><name>dfs.client.use.datanode.hostname</name><value>true</value></property>
  <property><name>dfs.datanode.use.datanode.hostname</name><value>true</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
  <!-- Small blocks let a small file have several splits. -->
  <property><name>dfs.namenode.fs-limits.min-block-size</name><value>512</value></property>
</configuration>
