package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/server"
	"github.com/statelabs/statelabs/labs"
)

// Program is something that a target needs from the machine. One that runs in
// a container has no Version or Path.
type Program struct{ Name, Version, Path string }

// serverOf names the server that a backend needs, or "".
func serverOf(backend string) string {
	return map[string]string{"azurerm": "azurite", "pg": "postgres"}[backend]
}

// NeedsServer reports whether a backend needs a program besides the tool.
func NeedsServer(backend string) bool { return serverOf(backend) != "" }

// Servers names the servers that a lab needs on a target, for any of its scenes.
func Servers(lab *labs.Lab, t labs.Target) []string {
	names := []string{serverOf(t.Backend)}
	for _, scene := range lab.For(t).Scenes {
		names = append(names, sceneServers(scene)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// native returns the programs that run a server outside a container.
func native(ctx context.Context, name string) ([]Program, error) {
	if name == "postgres" {
		found, err := provision.FindPostgres(ctx, nil)
		return []Program{Program(found)}, err
	}
	find := provision.FindAzurite
	if name == "dynalite" {
		find = provision.FindDynalite
	}
	found, err := find(ctx, nil)
	return []Program{{Name: "node", Path: found.Node}, Program(found.Tool)}, err
}

// Install fetches what Open would, and starts nothing. It returns what is in
// place, even if something else could not be had.
func Install(ctx context.Context, c Config) ([]Program, error) {
	var programs []Program
	tool, failed := c.findTool(ctx)
	switch {
	case tool.Name == labs.NoTool:
	case failed == nil:
		programs = append(programs, Program(tool))
	case errors.Is(failed, ErrSetting):
		return nil, failed
	}
	for _, name := range Servers(c.Lab, c.Target) {
		if err := server.Install(ctx, name, server.Options{Runtime: c.Runtime, Progress: c.report}); err != nil {
			failed = errors.Join(failed, err)
			continue
		}
		found, err := native(provision.WithoutInstalls(ctx), name)
		if err != nil || c.Runtime == "container" && name != "dynalite" {
			found = []Program{{Name: name}}
		}
		programs = append(programs, found...)
	}
	return programs, failed
}

func (c Config) toolRequest() provision.Request {
	return provision.Request{Name: c.Target.Tool, Path: c.ToolPath, Version: c.ToolVersion, Progress: c.report}
}

func (c Config) report(p provision.Progress) {
	if c.Progress != nil {
		c.Progress(Progress(p))
	}
}
