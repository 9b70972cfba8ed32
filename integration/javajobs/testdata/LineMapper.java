package base;

import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** A superclass that the tests move between jars. */
public abstract class LineMapper<V> extends Mapper<LongWritable, Text, Text, V> {}
