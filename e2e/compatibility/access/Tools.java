import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import org.apache.kafka.common.utils.internals.Exit;

/** Runs one of Kafka's tools for each line of input, which is its class and its arguments between tabs, in one JVM. */
public class Tools {
  static class Exited extends Error {}

  static Integer status;

  public static void main(String[] unused) throws Exception {
    Exit.setExitProcedure((code, message) -> {
      if (status == null) status = code;
      throw new Exited();
    });
    System.setErr(System.out);
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split("\t");
      status = null;
      try {
        Class.forName(words[0]).getMethod("main", String[].class).invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
      } catch (java.lang.reflect.InvocationTargetException thrown) {
        if (!(thrown.getCause() instanceof Exited)) {
          thrown.getCause().printStackTrace();
          status = 1;
        }
      }
      System.out.println("\nstatus " + (status == null ? 0 : status));
    }
  }
}
