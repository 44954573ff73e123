package batch

import (
	"context"
	"io"
	"slices"
)

// An Executor turns tasks into audio, on this machine or on others.
type Executor interface {
	// Execute delivers each task that it takes exactly once, until there are no more. A fault in one task is
	// delivered; an error means that the executor cannot go on, and may leave tasks undelivered.
	Execute(ctx context.Context, work Work) error
}

// Work is a stream of tasks, and the place for their results. Its methods are safe for concurrent use.
type Work interface {
	// Next waits for a task, and returns it with any more that are at hand and fit the room. At the end it returns none.
	Next(ctx context.Context, room Room) ([]Task, error)
	// File returns the path of a file that [Task.Files] names. It stays there until Execute returns.
	File(ctx context.Context, digest string) (path string, err error)
	// Progress reports the share of a task that is done. It must not block.
	Progress(task Task, done float64)
	// Deliver calls produce once, and keeps what that wrote unless it fails, which fails only the task.
	// An error from Deliver itself, such as a full disk, ends the execution.
	Deliver(ctx context.Context, task Task, produce Producer) error
}

// Room is how much an executor wants at once. The first task may have more text than this.
type Room struct {
	Tasks, TextBytes int
	// Sharers, if above one, is how many devices are asking, so that the first does not take all of a short list.
	Sharers int
}

// A Producer writes a task's encoded audio, seeking so that the header can hold the length.
type Producer func(audio io.WriteSeeker) (Outcome, error)

// An Outcome describes the audio of a task.
type Outcome struct {
	Seconds    float64  `json:"seconds"`
	SampleRate int      `json:"sample_rate"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Failure is the Producer of a task that has failed.
func Failure(err error) Producer {
	return func(io.WriteSeeker) (Outcome, error) { return Outcome{}, err }
}

func (o *Outcome) warn(warnings []string) {
	const most = 100
	for _, warning := range warnings {
		if len(o.Warnings) < most && !slices.Contains(o.Warnings, warning) {
			o.Warnings = append(o.Warnings, warning)
		}
	}
}
