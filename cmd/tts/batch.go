package main

import "errors"

type batchCommand struct{}

func (*batchCommand) Run() error { return errors.New("not yet available") }
