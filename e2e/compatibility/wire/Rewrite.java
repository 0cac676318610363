import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.MessageUtil;

/** For each line "CLASS VERSION HEX", parses the bytes with Kafka's own class and prints how it writes them. */
public class Rewrite {
  public static void main(String[] args) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      short version = Short.parseShort(words[1]);
      try {
        var message = (Message) Class.forName(words[0]).getConstructor().newInstance();
        message.read(new ByteBufferAccessor(ByteBuffer.wrap(HexFormat.of().parseHex(words[2]))), version);
        ByteBuffer written = MessageUtil.toByteBufferAccessor(message, version).buffer();
        System.out.println(HexFormat.of().formatHex(written.array(), 0, written.limit()));
      } catch (Exception failure) {
        System.out.println(failure);
      }
    }
  }
}
