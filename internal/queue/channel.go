package queue

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The kinds of message in a batch's stream. Each has a consumer of the same name.
const tickets, reports = "tickets", "reports"

// A channel is one batch's share of a server: a work-queue stream and an object store, both named after it.
type channel struct {
	*link
	batch    string
	objects  jetstream.ObjectStore
	incoming string // tickets for a worker, and reports for the coordinator
}

func storeName(batch string) string { return "syrinx-" + batch[:24] }

func subject(batch, kind string) string { return "syrinx." + batch[:24] + "." + kind }

func presenceSubject(batch string) string { return subject(batch, "presence") }

// createChannel keeps the results of an earlier run, and drops its tickets, whose items may since have changed.
func createChannel(ctx context.Context, l *link, batch string, ackWait time.Duration) (*channel, error) {
	name := storeName(batch)
	c := &channel{link: l, batch: batch, incoming: reports}
	err := l.try(ctx, func(ctx context.Context) error {
		stream, err := l.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
			Name: name, Retention: jetstream.WorkQueuePolicy,
			Subjects: []string{subject(batch, tickets+".*"), subject(batch, reports+".*")},
		})
		if err != nil {
			return err
		}
		if c.objects, err = l.js.CreateOrUpdateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name}); err != nil {
			return err
		}
		if err := c.withdraw(ctx, "*"); err != nil {
			return err
		}
		// A new consumer gives at once what the last run took and did not finish with.
		if err := stream.DeleteConsumer(ctx, reports); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		for _, kind := range []string{tickets, reports} {
			config := jetstream.ConsumerConfig{Durable: kind, FilterSubject: subject(batch, kind+".*"), AckWait: ackWait, MaxAckPending: 4 * maxTasksAhead}
			if _, err := stream.CreateOrUpdateConsumer(ctx, config); err != nil {
				return err
			}
		}
		return nil
	})
	return c, err
}

func joinChannel(ctx context.Context, l *link, batch string) (*channel, error) {
	c := &channel{link: l, batch: batch, incoming: tickets}
	err := l.try(ctx, func(ctx context.Context) (err error) {
		c.objects, err = l.js.ObjectStore(ctx, storeName(batch))
		return err
	})
	return c, err
}

// destroy removes whatever part of the channel exists.
func (c *channel) destroy(ctx context.Context) error {
	return c.try(ctx, func(ctx context.Context) error {
		name := storeName(c.batch)
		for _, err := range []error{c.js.DeleteStream(ctx, name), c.js.DeleteObjectStore(ctx, name)} {
			if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
				return err
			}
		}
		return nil
	})
}

// send returns once the message is stored.
func (c *channel) send(ctx context.Context, kind, item string, message any) error {
	return c.try(ctx, func(ctx context.Context) error {
		_, err := c.js.Publish(ctx, subject(c.batch, kind+"."+item), encode(message))
		return err
	})
}

func (c *channel) withdraw(ctx context.Context, item string) error {
	stream, err := c.js.Stream(ctx, storeName(c.batch))
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject(c.batch, tickets+"."+item)))
}

// pull returns nil if no message comes. A message on its way to a pull that has given up is held back for the whole
// acknowledgement wait, and counts as lost. So this takes no context, and avoids Consumer.Fetch, which allows the server
// only a second.
func (c *channel) pull(wait bool) (*nats.Msg, error) {
	request := map[string]any{"batch": 1, "no_wait": !wait}
	if wait {
		request["expires"] = beat
	}
	ctx, cancel := context.WithTimeout(c.currentSpell(), connectTimeout)
	defer cancel()
	inbox, err := c.conn.SubscribeSync(c.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	next := jetstream.DefaultAPIPrefix + "CONSUMER.MSG.NEXT." + storeName(c.batch) + "." + c.incoming
	if err := c.conn.PublishRequest(next, inbox.Subject, encode(request)); err != nil {
		return nil, err
	}
	message, err := inbox.NextMsgWithContext(ctx)
	if err != nil || message.Reply == "" { // a status, which cannot be acknowledged
		return nil, err
	}
	return message, nil
}
