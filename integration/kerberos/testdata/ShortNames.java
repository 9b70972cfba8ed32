import org.apache.hadoop.security.authentication.util.KerberosName;

/** ShortNames (MECHANISM RULES PRINCIPAL)... prints each short name, or "refused". */
public class ShortNames {
  public static void main(String[] args) {
    for (int i = 0; i < args.length; i += 3) {
      try {
        KerberosName.setRuleMechanism(args[i]);
        KerberosName.setRules(args[i + 1]);
        System.out.println(new KerberosName(args[i + 2]).getShortName());
      } catch (Exception e) {
        System.out.println("refused");
      }
    }
  }
}
