package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/syrinx/syrinx/internal/cli"
	"github.com/syrinx/syrinx/internal/device"
)

type devicesCommand struct {
	JSON bool `help:"Print JSON."`
}

func (d *devicesCommand) Run(c *cli.Console) error {
	devices, err := device.List()
	if err != nil {
		c.Note("no GPU can be used: " + err.Error())
	}
	if d.JSON {
		return c.PrintJSON(map[string]any{"devices": devices})
	}
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	for _, info := range devices {
		id, about := info.ID, info.Name
		if info.Auto {
			id += " (auto)"
		}
		if driver := strings.TrimSpace(info.API + " " + info.Driver); driver != "" {
			about += "; " + driver
		}
		rows := fmt.Sprintf("%s\t%s\t%s\n", id, info.Kind, cli.OneLine(about))
		if units := info.MatrixUnits; units != nil {
			rows += "\t\tmatrix units: " + cli.OneLine(units.Status) + "\n"
		}
		if _, err := io.WriteString(table, rows); err != nil {
			return err
		}
	}
	return table.Flush()
}
