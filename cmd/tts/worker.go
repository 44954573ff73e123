package main

import "errors"

type workerCommand struct{}

func (*workerCommand) Run() error { return errors.New("not yet available") }
