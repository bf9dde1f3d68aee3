package provision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
)

const npmLimit = 30 * time.Minute

// Script is a JavaScript program, and the Node that runs it.
type Script struct {
	Tool
	Node string
}

// FindAzurite returns Azurite's blob service, installing it if need be.
func FindAzurite(ctx context.Context, progress func(Progress)) (Script, error) {
	return findScript(ctx, progress, "azurite-blob", product{
		name: "azurite", title: "Azurite", pinned: "3.37.0",
		minimum: "3.34", // for --disableTelemetry
		program: "node_modules/azurite/dist/src/blob/main.js",
	})
}

// FindDynalite returns dynalite's command, installing it if need be.
func FindDynalite(ctx context.Context, progress func(Progress)) (Script, error) {
	return findScript(ctx, progress, "dynalite", product{
		name: "dynalite", title: "dynalite", pinned: "4.0.0", minimum: "4",
		program: "node_modules/dynalite/cli.js",
	})
}

func findScript(ctx context.Context, progress func(Progress), command string, p product) (Script, error) {
	node, err := findNode(ctx, progress, false)
	if err != nil {
		return Script{}, fmt.Errorf("%s needs Node.js: %w", p.title, err)
	}
	p.identify = p.readManifest
	p.byHand = fmt.Sprintf("install it yourself: npm install --global %s@%s", p.name, p.pinned)
	f := serverFinder(progress, p)
	tool, err := f.findWith(ctx, func(ctx context.Context) (Tool, bool) { return f.firstOf(ctx, inPathFolders(command)) })
	return Script{Tool: tool, Node: node.Path}, err
}

// readManifest identifies an npm package's program without running it.
func (p product) readManifest(_ context.Context, path string) (identity, error) {
	root, ok := strings.CutSuffix(path, strings.TrimPrefix(p.program, "node_modules/"+p.name))
	if _, err := os.Stat(path); err != nil || !ok {
		return identity{}, fmt.Errorf("it is not the program of the npm package %s", p.name)
	}
	var manifest struct{ Name, Version string }
	data, err := os.ReadFile(filepath.Join(root, "package.json"))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil {
		return identity{}, fmt.Errorf("reading its package.json: %w", err)
	}
	if manifest.Name != p.name {
		return identity{}, fmt.Errorf("it belongs to the npm package %.40q", manifest.Name)
	}
	v, err := version.NewVersion(manifest.Version)
	return identity{title: p.title, version: v}, err
}

func findNode(ctx context.Context, progress func(Progress), withNPM bool) (Tool, error) {
	f := serverFinder(progress, product{
		name: "node", title: "Node.js", pinned: "22.22.3", minimum: "20",
		program: "bin/node", conda: "nodejs",
		byHand: "get Node.js 22 or later, with npm, from https://nodejs.org/en/download, and put it on PATH",
		identify: func(ctx context.Context, path string) (identity, error) {
			if withNPM && npmFor(path) == "" {
				return identity{}, errors.New("it has no npm")
			}
			said, err := ask(ctx, path, "--print", `"Node.js " + process.version`)
			if err != nil {
				return identity{}, err
			}
			return said.identity(`(Node\.js) v(\d\S*)`)
		},
	})
	return f.findWith(ctx, func(ctx context.Context) (Tool, bool) {
		for _, path := range inPathFolders("node") {
			// A version manager's shim would not work in a server's bare environment.
			if said, err := ask(ctx, path, "--print", "process.execPath"); err == nil {
				path = strings.TrimSpace(string(said.kept))
			}
			if tool, ok := f.firstOf(ctx, []string{path}); ok {
				return tool, true
			}
		}
		return Tool{}, false
	})
}

func npmFor(node string) string {
	for _, name := range []string{filepath.Join(filepath.Dir(node), "npm"), "npm"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func (f finder) fromNPM(ctx context.Context, prefix string) error {
	node, err := findNode(ctx, f.progress, true)
	if err != nil {
		return err
	}
	if err := os.Mkdir(prefix, 0o755); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, npmLimit)
	defer cancel()

	cmd := exec.CommandContext(ctx, npmFor(node.Path), "install", "--prefix", prefix, "--global=false", "--bin-links",
		"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock", "--engine-strict=false",
		// The default retries keep someone who is offline waiting for over a minute.
		"--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=3000",
		"--loglevel=error", "--no-color", f.product.name+"@"+f.product.pinned)
	cmd.Dir = prefix
	// The user's environment carries their registry, proxy and certificates.
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(node.Path)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	var output tail
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = 2 * time.Second

	err = cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("npm did not finish within %s%s", npmLimit, output.suffix())
	}
	return fmt.Errorf("npm failed: %w%s", err, output.suffix())
}
