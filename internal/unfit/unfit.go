// Package unfit marks the faults in a text or a clip that only an engine can find, as opposed to those of its machine.
package unfit

// An Error names no file, so a server may pass it on to whoever sent the text or the clip.
type Error struct {
	// Message ends with the remedy.
	Message string
	// Flag, if set, is how to apply the remedy on the command line.
	Flag string
}

func (e *Error) Error() string {
	if e.Flag == "" {
		return e.Message
	}
	return e.Message + " with " + e.Flag
}
