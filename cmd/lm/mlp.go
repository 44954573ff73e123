package main

import "errors"

type mlpCommand struct{}

func (*mlpCommand) Run() error { return errors.New("not yet available") }
