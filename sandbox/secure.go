package sandbox

import (
	"fmt"
	"strings"
)

// services are the daemons' Kerberos names. All map to the Superuser.
var services = []string{"nn", "rm", "jhs"}

// addKerberos secures every server. Each has a service name of its own, and none
// is the customary hdfs or yarn, so a client must use the configured principals.
func (p *plan) addKerberos() {
	p.kdcPort = p.ports.next()
	p.add(daemon{Name: kdc, Address: fmt.Sprint("127.0.0.1:", p.kdcPort)})

	const web = "HTTP/localhost@" + homeRealm
	p.site.add(settings{
		"hadoop.security.authentication":  "kerberos",
		"hadoop.security.authorization":   "true",
		"hadoop.security.auth_to_local":   shortNameRules(),
		"hadoop.rpc.protection":           p.opts.protection(),
		"hadoop.http.authentication.type": "kerberos",

		"dfs.data.transfer.protection":            p.opts.protection(),
		"dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding",

		"dfs.namenode.kerberos.principal": "nn/_HOST@" + homeRealm,
		"dfs.datanode.kerberos.principal": "nn/localhost@" + homeRealm,
		"yarn.resourcemanager.principal":  "rm/_HOST@" + homeRealm,
		"yarn.nodemanager.principal":      "rm/_HOST@" + homeRealm,
		"yarn.timeline-service.principal": "rm/_HOST@" + homeRealm,
		"mapreduce.jobhistory.principal":  "jhs/_HOST@" + homeRealm,

		"yarn.timeline-service.http-authentication.type": "kerberos",
	})

	keytab := p.path("kerberos", "services.keytab")
	p.nodes.add(settings{
		"dfs.block.access.token.enable": "true",
		// DataNodes otherwise insist on a privileged port or on HTTPS.
		"ignore.secure.ports.for.testing": "true",

		"dfs.namenode.keytab.file":     keytab,
		"dfs.datanode.keytab.file":     keytab,
		"yarn.resourcemanager.keytab":  keytab,
		"yarn.nodemanager.keytab":      keytab,
		"yarn.timeline-service.keytab": keytab,
		"mapreduce.jobhistory.keytab":  keytab,

		"hadoop.http.filter.initializers":                  "org.apache.hadoop.security.AuthenticationFilterInitializer",
		"hadoop.http.authentication.signature.secret.file": p.path("kerberos", "cookie.secret"),
		"hadoop.kms.authentication.type":                   "kerberos",
	})
	for _, server := range []string{
		"hadoop.http.authentication", "dfs.web.authentication", "hadoop.kms.authentication", "yarn.timeline-service.http-authentication",
	} {
		p.nodes[server+".kerberos.principal"] = web
		p.nodes[server+".kerberos.keytab"] = keytab
		p.nodes[server+".kerberos.name.rules"] = shortNameRules()
	}
}

func shortNameRules() string {
	var rules strings.Builder
	for _, service := range services {
		fmt.Fprintf(&rules, "RULE:[2:$1@$0](%s@%s)s/.*/%s/ ", service, homeRealm, Superuser)
	}
	for _, trusted := range realms[1:] {
		fmt.Fprintf(&rules, "RULE:[1:$1@$0](.*@%s)s/@.*// ", trusted)
	}
	return rules.String() + "DEFAULT"
}
