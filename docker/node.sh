# The entry point of the Hadoop containers. Usage: bash node.sh ROLE
set -eu

case $1 in
namenode)
	[ -d /var/tmp/hadoop/dfs/name ] || hdfs namenode -format -nonInteractive
	exec hdfs namenode
	;;
datanode) exec hdfs datanode ;;
resourcemanager | nodemanager) exec yarn "$1" ;;
historyserver) exec mapred historyserver ;;
setup)
	until hdfs dfsadmin -report -live | grep -q '^Live datanodes ([1-9]'; do sleep 1; done
	hdfs dfsadmin -safemode wait
	shared=(/tmp /tmp/logs /tmp/hadoop-yarn /tmp/hadoop-yarn/staging /tmp/hadoop-yarn/staging/history)
	hdfs dfs -mkdir -p "${shared[@]}" /user/alice /user/hadoop
	hdfs dfs -chmod 1777 "${shared[@]}"
	hdfs dfs -chown alice /user/alice
	;;
*) exec "$@" ;;
esac
