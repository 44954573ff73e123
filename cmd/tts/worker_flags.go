package main

import (
	"time"

	"github.com/syrinx/syrinx/internal/queue"
	"github.com/syrinx/syrinx/internal/setting"
)

const defaultWorkerTimeout = 30 * time.Second

// accessFlags are shared by a batch and its workers.
type accessFlags struct {
	Token string `env:"SYRINX_QUEUE_TOKEN" placeholder:"TOKEN" help:"The queue's token, which anything but loopback needs."`
	TLSCA string `name:"tls-ca" placeholder:"FILE" help:"With a tls:// queue: the authority to trust, as PEM (default: the system's)."`
}

func (f accessFlags) access(url string) queue.Access {
	return queue.Access{URL: url, Token: f.Token, CA: f.TLSCA}
}

// queueFlags share a batch between machines.
type queueFlags struct {
	Listen *string `xor:"queue" placeholder:"HOST:PORT" help:"Run a queue here, for tts worker to join."`
	Queue  *string `xor:"queue" placeholder:"URL" help:"Share the work through an existing NATS server: nats://HOST:PORT or tls://HOST:PORT."`
	accessFlags
	TLSCert       string   `name:"tls-cert" placeholder:"FILE" help:"With --listen: a certificate, as PEM. Workers then use tls://."`
	TLSKey        string   `name:"tls-key" placeholder:"FILE" help:"The certificate's key."`
	NoSpeak       bool     `help:"Leave all the speaking to workers."`
	WorkerTimeout *float64 `placeholder:"SECONDS" help:"How long a worker may be silent before others redo its items (default: 30)."`
}

// coordinator returns nil for a batch that stays on this machine.
func (f queueFlags) coordinator(folder string) (*queue.Coordinator, error) {
	c := &queue.Coordinator{Folder: folder, AckWait: defaultWorkerTimeout}
	if seconds := f.WorkerTimeout; seconds != nil {
		if low, high := queue.MinAckWait.Seconds(), queue.MaxAckWait.Seconds(); !(*seconds >= low && *seconds <= high) {
			return nil, setting.Invalid("--worker-timeout must be between %g and %g seconds, not %g", low, high, *seconds)
		}
		c.AckWait = time.Duration(*seconds * float64(time.Second))
	}
	switch {
	case f.Listen == nil && (f.TLSCert != "" || f.TLSKey != ""):
		return nil, setting.Invalid("--tls-cert and --tls-key are for the server that --listen starts; give that too")
	case f.Queue == nil && f.TLSCA != "":
		return nil, setting.Invalid("--tls-ca is for the server that --queue names; give that too")
	case f.Listen != nil:
		c.Listener = queue.Listener{Address: *f.Listen, Token: f.Token, Cert: f.TLSCert, Key: f.TLSKey}
		return c, c.Listener.Check()
	case f.Queue != nil:
		c.Access = f.access(*f.Queue)
		return c, c.Access.Check()
	case f.NoSpeak || f.WorkerTimeout != nil:
		return nil, setting.Invalid("--no-speak and --worker-timeout are for a batch with workers; give --listen or --queue")
	}
	return nil, nil
}
