package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/syrinx/syrinx/internal/setting"
)

var errInterrupted = errors.New("interrupted")

// A Program is a set of commands, whose Run methods may take a context and a [*Console].
type Program struct {
	Name, Description string
	Commands          any // a pointer to a struct with kong's tags
	Options           []kong.Option
}

// Main gives run the process's arguments, streams and signals, and exits with its status.
func Main(run func(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that leaves then gives an error, and temporary files are removed.
	signal.Ignore(syscall.SIGPIPE)
	// A second signal ends the process at once, should the first find it stuck.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run carries out the command that the arguments name, and returns its exit status.
func (p Program) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := NewConsole(p.Name, stdin, stdout, stderr)
	err := p.dispatch(ctx, args, c)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errInterrupted
	}
	return c.Fail(err)
}

func (p Program) dispatch(ctx context.Context, args []string, c *Console) error {
	answered := false // by --help or --version
	parser := kong.Must(p.Commands, append([]kong.Option{
		kong.Name(p.Name),
		kong.Description(p.Description),
		kong.Vars{"version": version(p.Name)},
		kong.Writers(c.Stdout, c.Stderr),
		kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.KindMapper(reflect.String, valueMapper("", func(s string) (string, error) { return s, nil })),
		kong.KindMapper(reflect.Int, valueMapper("a whole number", strconv.Atoi)),
		kong.KindMapper(reflect.Uint64, valueMapper("a whole number of 0 or more", func(s string) (uint64, error) { return strconv.ParseUint(s, 10, 64) })),
		kong.KindMapper(reflect.Float64, valueMapper("a number such as 1.5", func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(c),
	}, p.Options...)...)
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	command, err := parser.Parse(args)
	switch {
	case answered:
		return nil
	case err != nil:
		return setting.Invalid("%w; see %s --help", err, p.Name)
	}
	return command.Run()
}

// valueMapper takes the next argument as it stands. Kong's own mappers refuse a
// leading dash, read 010 as octal, and alter paths that are not UTF-8.
func valueMapper[T any](wanted string, parse func(string) (T, error)) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		token := ctx.Scan.Pop()
		if token.IsEOL() {
			return errors.New("a value is missing")
		}
		argument := fmt.Sprint(token.Value)
		value, err := parse(argument)
		if err != nil {
			return fmt.Errorf("%.40q is not %s", argument, wanted)
		}
		target.Set(reflect.ValueOf(value).Convert(target.Type()))
		return nil
	}
}
