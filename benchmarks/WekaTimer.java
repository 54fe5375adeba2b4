import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Takes a classifier, then pairs of an ARFF file and its class, and prints the seconds needed to fit them all. */
public class WekaTimer {
    public static void main(String[] arguments) throws Exception {
        long total = 0;
        for (int at = 1; at < arguments.length; at += 2) {
            Instances table = DataSource.read(arguments[at]);
            table.setClass(table.attribute(arguments[at + 1]));
            // Some rows are fitted first, off the clock, so that the compiler has warmed up.
            if (at == 1) {
                Instances some = new Instances(table, 0, Math.min(table.size(), 10000));
                classifier(arguments[0]).buildClassifier(some);
            }
            long start = System.nanoTime();
            classifier(arguments[0]).buildClassifier(table);
            total += System.nanoTime() - start;
        }
        System.out.println(total / 1e9);
    }

    static Classifier classifier(String name) throws Exception {
        return (Classifier) Class.forName(name).getConstructor().newInstance();
    }
}
