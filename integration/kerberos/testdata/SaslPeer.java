import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.kerberos.KeyTab;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslServer;

/**
 * SaslPeer KEYTAB is the JDK's SASL server, the one inside every Hadoop daemon,
 * driven line by line: "new MECHANISM SERVICE QOP", "acceptor-subkey BOOLEAN",
 * and "step", "wrap" or "unwrap" with base64. It answers "ok" and base64, or
 * "error" and the cause.
 */
public class SaslPeer {
  static SaslServer server;

  public static void main(String[] args) throws Exception {
    Subject subject = new Subject();
    subject.getPrivateCredentials().add(KeyTab.getUnboundInstance(new java.io.File(args[0])));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split(" ", -1);
      try {
        byte[] result = Subject.doAs(subject, (PrivilegedExceptionAction<byte[]>) () -> run(words));
        System.out.println("ok " + (result == null ? "" : Base64.getEncoder().encodeToString(result)));
      } catch (Exception e) {
        System.out.println("error " + e.getCause() + " " + (e.getCause() == null ? e : e.getCause().getCause()));
      }
    }
  }

  static byte[] run(String[] words) throws Exception {
    if (words[0].equals("acceptor-subkey")) {
      System.setProperty("sun.security.krb5.acceptor.subkey", words[1]);
      return null;
    }
    if (words[0].equals("new")) {
      Map<String, String> properties = new HashMap<>();
      properties.put(Sasl.QOP, words[3]);
      server = Sasl.createSaslServer(words[1], words[2], "localhost", properties, SaslPeer::answer);
      return null;
    }
    byte[] data = Base64.getDecoder().decode(words[1]);
    switch (words[0]) {
      case "wrap": return server.wrap(data, 0, data.length);
      case "unwrap": return server.unwrap(data, 0, data.length);
      default: return server.evaluateResponse(data);
    }
  }

  static void answer(Callback[] callbacks) {
    for (Callback callback : callbacks) {
      if (callback instanceof PasswordCallback) {
        ((PasswordCallback) callback).setPassword("secret".toCharArray());
      } else if (callback instanceof AuthorizeCallback) {
        ((AuthorizeCallback) callback).setAuthorized(true);
      }
    }
  }
}
