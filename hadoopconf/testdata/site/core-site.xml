<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
<configuration>
  <property>
    <name>fs.defaultFS</name>
    <value>hdfs://nn.example.com:8020</value>
    <final>true</final>
  </property>
  <!-- Shown on the cluster's web pages. -->
  <property>
    <name>site.location</name>
    <value>Zürich, hall 2</value>
    <description>Where the racks stand.</description>
  </property>
</configuration>
