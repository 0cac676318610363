import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Reads lines of "user resource-type name operation…" and allows them. A name that ends in "*" is a prefix. */
public class GrantAcls {
  public static void main(String[] args) throws Exception {
    var bindings = new ArrayList<AclBinding>();
    for (var line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      var words = line.split(" ");
      var type = words[2].endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL;
      var resource = new ResourcePattern(ResourceType.valueOf(words[1]), words[2].replace("*", ""), type);
      for (int i = 3; i < words.length; i++) {
        var entry = new AccessControlEntry("User:" + words[0], "*", AclOperation.valueOf(words[i]), AclPermissionType.ALLOW);
        bindings.add(new AclBinding(resource, entry));
      }
    }
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
      admin.createAcls(bindings).all().get();
      // The controller answers before the broker has applied them.
      while (admin.describeAcls(AclBindingFilter.ANY).values().get().size() < bindings.size()) Thread.sleep(20);
    }
  }
}
