package session

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/gosubmit/gosubmit/internal/ipc"
	"github.com/gosubmit/gosubmit/internal/pb/hdfspb"
)

// login is who the session acts as.
type login struct {
	real  string // who logged in
	proxy string // whom that user acts for, if anyone
}

func (s *Session) logIn(_ context.Context, opts Options) (*login, error) {
	l := &login{
		real:  cmp.Or(opts.User, os.Getenv("HADOOP_USER_NAME")),
		proxy: cmp.Or(opts.ProxyUser, os.Getenv("HADOOP_PROXY_USER")),
	}
	if l.real == "" {
		l.real = systemUser()
	}
	if l.real == "" {
		return nil, fmt.Errorf("user id %d has no name on this machine: set HADOOP_USER_NAME", os.Getuid())
	}
	return l, nil
}

func systemUser() string {
	if u, err := user.Current(); err == nil {
		return u.Username[strings.LastIndexByte(u.Username, '\\')+1:] // without Windows' domain
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"))
}

func (l *login) close() error { return nil }

func shortName(full string) string {
	if i := strings.IndexAny(full, "/@"); i > 0 {
		return full[:i]
	}
	return full
}

// User returns the short name of the effective user.
func (s *Session) User() string { return shortName(s.FullUser()) }

// FullUser returns the whole name of the effective user.
func (s *Session) FullUser() string { return cmp.Or(s.login.proxy, s.login.real) }

// RealUser returns the names of the login behind a proxy user, or else User's.
func (s *Session) RealUser() (short, full string) { return shortName(s.login.real), s.login.real }

// auth says how to authenticate to a server.
func (s *Session) auth(Server) ipc.Auth {
	auth := ipc.Auth{User: s.FullUser()}
	if s.login.proxy != "" {
		auth.RealUser = s.login.real
	}
	return auth
}

// fileCipher returns the key stream of a file in an encryption zone.
func (s *Session) fileCipher(context.Context, string, *hdfspb.FileEncryptionInfoProto, int64) (cipher.Stream, error) {
	return nil, errors.New("files in encryption zones are not supported")
}
