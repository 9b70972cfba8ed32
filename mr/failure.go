package mr

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

// shownFrames keeps a panic's message within the lines of a task's stderr that the
// submitter shows.
const shownFrames = 12

// recovering turns a panic in run into an error with the stack, a line for each frame.
func recovering(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			callers := make([]uintptr, 64)
			err = fmt.Errorf("panic: %v%s", value, describeFrames(callers[:runtime.Callers(2, callers)]))
		}
	}()
	return run()
}

// returnedBy adds to an error the function that returned it, since it has no stack.
func returnedBy[F any](function F, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("error: %+w%s", err, describeFrames([]uintptr{reflect.ValueOf(function).Pointer() + 1}))
}

// describeFrames keeps the frames of the job's own code and of what it calls.
func describeFrames(callers []uintptr) string {
	ours := reflect.TypeFor[Task]().PkgPath() + "."
	var text strings.Builder
	frames := runtime.CallersFrames(callers)
	for shown, more := 0, true; more && shown < shownFrames; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == ours+"work" {
			break
		}
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, ours) {
			name := frame.Function[strings.LastIndexByte(frame.Function, '/')+1:]
			fmt.Fprintf(&text, "\n    at %s (%s:%d)", name, frame.File, frame.Line)
			shown++
		}
	}
	return text.String()
}
