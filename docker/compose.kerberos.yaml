# Adds a KDC to compose.yaml and secures every daemon. See docs/docker.md.

x-daemon: &daemon
  depends_on:
    kdc: {condition: service_healthy}
  volumes: ["keytabs:/mnt/keytabs:ro", "./kdc/krb5.conf:/etc/krb5.conf:ro"]
  environment:
    HADOOP_CONF_DIR: /mnt/docker/conf/kerberos

x-user: &user
  <<: *daemon
  environment:
    HADOOP_CONF_DIR: /mnt/docker/conf/kerberos
    KRB5_CONFIG: /mnt/docker/kdc/krb5.conf
    KRB5KEYTAB: /mnt/keytabs/hadoop.keytab
    KRB5PRINCIPAL: hadoop@GOSUBMIT.TEST

services:
  kdc:
    build: kdc
    hostname: kdc
    entrypoint: [/bin/sh, /mnt/docker/kdc/start.sh]
    init: true
    volumes: [".:/mnt/docker:ro", "keytabs:/mnt/keytabs"]
    environment:
      KRB5_CONFIG: /mnt/docker/kdc/krb5.conf
      KRB5_KDC_PROFILE: /mnt/docker/kdc/kdc.conf
    healthcheck:
      test: [CMD, kinit, -c, "MEMORY:", -k, -t, /mnt/keytabs/hadoop.keytab, hadoop]
      interval: 2s
      retries: 30

  namenode: *daemon
  datanode1: *daemon
  datanode2: *daemon
  datanode3: *daemon
  resourcemanager: *daemon
  nodemanager: *daemon
  historyserver: *daemon
  setup: *user
  gosubmit: *user
  # This one installs Kerberos, whose package writes /etc/krb5.conf.
  tests:
    <<: *user
    volumes: ["keytabs:/mnt/keytabs:ro"]

volumes:
  keytabs:
