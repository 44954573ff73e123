package main

import "errors"

type serveCommand struct{}

func (*serveCommand) Run() error { return errors.New("not yet available") }
