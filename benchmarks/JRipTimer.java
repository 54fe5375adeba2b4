import weka.classifiers.rules.JRip;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Takes pairs of an ARFF file and the name of its class, and prints the seconds that JRip needs to fit them all. */
public class JRipTimer {
    public static void main(String[] arguments) throws Exception {
        long total = 0;
        for (int at = 0; at < arguments.length; at += 2) {
            Instances table = DataSource.read(arguments[at]);
            table.setClass(table.attribute(arguments[at + 1]));
            // The first table is fitted once more, off the clock, so that the compiler has warmed up.
            if (at == 0) {
                new JRip().buildClassifier(table);
            }
            long start = System.nanoTime();
            new JRip().buildClassifier(table);
            total += System.nanoTime() - start;
        }
        System.out.println(total / 1e9);
    }
}
