import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;

/**
 * Runs a trainer's commands in one JVM, so that only the first waits for the JIT compiler. Each is
 * a line of arguments between tabs, and its output ends with the line {@code exit CODE}.
 */
final class Repeat {
  private Repeat() {}

  public static void main(String[] args) throws Exception {
    Method run =
        Class.forName(args[0])
            .getMethod("run", PrintStream.class, PrintStream.class, String[].class);
    var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      System.out.println("exit " + run.invoke(null, System.out, System.out, line.split("\t")));
    }
  }
}
