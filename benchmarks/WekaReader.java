import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import weka.core.*;

/** Reads ARFF with Weka. `time FILE` prints seconds; `cells FILE...` prints a line of JSON for each file. */
public class WekaReader {
    public static void main(String[] arguments) throws IOException {
        for (String path : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            System.out.println(arguments[0].equals("time") ? seconds(path) : cells(path));
        }
    }

    static Instances read(String path) throws IOException {
        try (Reader reader = new BufferedReader(new FileReader(path, StandardCharsets.UTF_8))) {
            return new Instances(reader);
        }
    }

    /** The best of three, so that the compiler has warmed up. */
    static String seconds(String path) throws IOException {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < 3; run++) {
            long start = System.nanoTime();
            read(path);
            best = Math.min(best, System.nanoTime() - start);
        }
        return Double.toString(best / 1e9);
    }

    /** Null where Weka refuses the file or finds a relation in it. Dates are in milliseconds. */
    static String cells(String path) {
        Instances table;
        try {
            table = read(path);
        } catch (IOException | RuntimeException error) {
            return "null";
        }
        if (table.checkForAttributeType(Attribute.RELATIONAL)) {
            return "null";
        }
        StringJoiner columns = new StringJoiner(",", "[", "]");
        for (int index = 0; index < table.numAttributes(); index++) {
            Attribute attribute = table.attribute(index);
            StringJoiner labels = new StringJoiner(",", "[", "]");
            for (int code = 0; attribute.isNominal() && code < attribute.numValues(); code++) {
                labels.add(quote(attribute.value(code)));
            }
            StringJoiner cells = new StringJoiner(",", "[", "]");
            for (Instance row : table) {
                cells.add(row.isMissing(index) ? "null"
                    : attribute.isNumeric() ? Double.toString(row.value(index)) : quote(row.stringValue(index)));
            }
            columns.add("[" + quote(attribute.name()) + "," + labels + "," + cells + "]");
        }
        StringJoiner weights = new StringJoiner(",", "[", "]");
        table.forEach(row -> weights.add(Double.toString(row.weight())));
        return "{\"columns\":" + columns + ",\"weights\":" + weights + "}";
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            quoted.append(c < ' ' || c > '~' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return quoted.append('"').toString();
    }
}
