package org.apache.hadoop.mapreduce;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Stages a cache with Hadoop's own uploader for each line of stdin: a job directory and generic
 * options, between tabs. Prints the directory, a key and its value for each setting of the cache.
 */
public class Upload {
  public static void main(String[] args) throws Exception {
    Method addFramework =
        JobSubmitter.class.getDeclaredMethod("addMRFrameworkToDistributedCache", Configuration.class);
    addFramework.setAccessible(true);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split("\t");
      JobConf parsed = new JobConf();
      new GenericOptionsParser(parsed, Arrays.copyOfRange(words, 1, words.length));
      Job job = Job.getInstance(parsed);
      Configuration conf = job.getConfiguration();
      addFramework.invoke(null, conf);
      Path dir = new Path(words[0]);
      boolean wildcard = conf.getBoolean(Job.USE_WILDCARD_FOR_LIBJARS, true);
      new JobResourceUploader(dir.getFileSystem(conf), wildcard).uploadResources(job, dir);
      String keys = "^(tmp|mapreduce\\.job\\.(cache\\.(files|archives)|classpath))";
      for (Map.Entry<String, String> e : conf.getValByRegex(keys).entrySet()) {
        if (!e.getValue().isEmpty()) {
          System.out.println(words[0] + "\t" + e.getKey() + "\t" + e.getValue());
        }
      }
    }
  }
}
