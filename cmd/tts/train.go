package main

import "errors"

type trainCommand struct{}

func (*trainCommand) Run() error { return errors.New("not yet available") }
