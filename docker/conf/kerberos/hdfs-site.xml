<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Containers are known by name: their addresses may change, and resolve back to other names. -->
  <property><name>dfs.client.use.datanode.hostname</name><value>true</value></property>
  <property><name>dfs.datanode.use.datanode.hostname</name><value>true</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
  <!-- Small blocks let a small file have several splits. -->
  <property><name>dfs.namenode.fs-limits.min-block-size</name><value>512</value></property>

  <!-- One principal serves every daemon: _HOST would depend on Docker's reverse DNS. -->
  <property><name>dfs.namenode.kerberos.principal</name><value>hadoop/cluster@GOSUBMIT.TEST</value></property>
  <property><name>dfs.namenode.keytab.file</name><value>/mnt/keytabs/services.keytab</value></property>
  <property><name>dfs.datanode.kerberos.principal</name><value>hadoop/cluster@GOSUBMIT.TEST</value></property>
  <property><name>dfs.datanode.keytab.file</name><value>/mnt/keytabs/services.keytab</value></property>
  <property><name>dfs.web.authentication.kerberos.principal</name><value>HTTP/namenode@GOSUBMIT.TEST</value></property>
  <property><name>dfs.web.authentication.kerberos.keytab</name><value>/mnt/keytabs/services.keytab</value></property>
  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>dfs.data.transfer.protection</name><value>privacy</value></property>
  <property><name>dfs.encrypt.data.transfer.cipher.suites</name><value>AES/CTR/NoPadding</value></property>
  <!-- DataNodes otherwise insist on a privileged port or on HTTPS. -->
  <property><name>ignore.secure.ports.for.testing</name><value>true</value></property>
</configuration>
