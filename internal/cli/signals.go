package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

type signalError struct{ signal syscall.Signal }

func (e *signalError) Error() string { return "stopped by a signal (" + e.signal.String() + ")" }
func (e *signalError) status() int   { return 128 + int(e.signal) }

// SignalContext returns a context that ends with the first interrupt, hang-up or
// request to terminate, so that the command can tidy up. A second one ends the
// process at once.
func SignalContext() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		cancel(&signalError{(<-signals).(syscall.Signal)})
		os.Exit((&signalError{(<-signals).(syscall.Signal)}).status())
	}()
	return ctx
}
