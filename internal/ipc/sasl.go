package ipc

import (
	"context"
	"io"
	"net"

	"github.com/gosubmit/gosubmit/internal/pb/rpcpb"
)

// Auth says who calls.
type Auth struct {
	User     string // the effective user
	RealUser string // the login that acts for User, if it is another
}

// authenticate opens a new connection: it sends the preamble and negotiates.
// It returns the stream that carries the frames from then on, and the user to
// name in the connection's context. One goroutine reads the stream while
// another writes it, a whole frame at a time.
//
// An error of the socket, returned as it is, makes the client try again or
// elsewhere, as does a standby's or a retriable *RemoteError. Any other is final.
func (a *Auth) authenticate(_ context.Context, socket net.Conn, _ string) (io.ReadWriter, *rpcpb.UserInformationProto, error) {
	user := &rpcpb.UserInformationProto{EffectiveUser: &a.User}
	if a.RealUser != "" {
		user.RealUser = &a.RealUser
	}
	_, err := socket.Write(preamble(authNone))
	return socket, user, err
}
