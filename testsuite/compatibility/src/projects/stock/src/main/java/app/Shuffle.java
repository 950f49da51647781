package app;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** A Spark job whose two executor processes shuffle 64 MiB. They get the flags in the property {@code executor}. */
public final class Shuffle {
    private static final int RECORDS = 8192;
    private static final int KEYS = 8;

    public static void main(String[] args) {
        SparkConf conf = new SparkConf()
                .setMaster("local-cluster[2,1,512]")
                .setAppName("shuffle")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.ui.enabled", "false")
                .set("spark.executor.memory", "512m")
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.shuffle.readHostLocalDisk", "false") // Or each would open the other's files.
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .set("spark.executor.extraJavaOptions", System.getProperty("executor"));
        List<Integer> seeds = IntStream.range(0, RECORDS).boxed().toList();
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            Map<Integer, Long> sums = spark.parallelize(seeds, KEYS)
                    .mapToPair(seed -> new Tuple2<>(seed % KEYS, record(seed)))
                    .groupByKey(KEYS)
                    .mapValues(records -> {
                        long sum = 0;
                        for (byte[] record : records) {
                            sum += checksum(record);
                        }
                        return sum;
                    })
                    .collectAsMap();
            long[] expected = new long[KEYS];
            seeds.forEach(seed -> expected[seed % KEYS] += checksum(record(seed)));
            System.out.println("exact=" + IntStream.range(0, KEYS).allMatch(key -> sums.get(key) == expected[key]));
        }
    }

    private static byte[] record(int seed) {
        byte[] bytes = new byte[8192];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    private static long checksum(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return checksum.getValue();
    }
}
