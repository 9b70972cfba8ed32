package kerberos_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDoctorPassesWithEachLogin(t *testing.T) {
	c := secure(t)
	for login, env := range map[string][]string{
		"ticket cache": nil,
		"keytab":       {withoutTicket(t), "KRB5KEYTAB=" + c.Sandbox(t).Keytab("alice")},
		"tokens":       {withoutTicket(t), "HADOOP_TOKEN_FILE_LOCATION=" + tokenFile(t, c)},
	} {
		report := gosubmit(t, c, env, "doctor").MustRun().Stdout
		require.Regexp(t, `ok +login +alice.*authentication: `+login, report)
		if login == "tokens" { // which cannot ask a node for its settings
			require.Contains(t, report, "good for at most")
		} else {
			require.NotRegexp(t, `(?m)^warning`, report)
		}
	}

	result := gosubmit(t, c, []string{withoutTicket(t)}, "doctor").Run()
	require.Equal(t, 1, result.Status)
	require.Regexp(t, `failed +login +there is no Kerberos ticket`, result.Stdout)
}
