package server

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
)

// AzureAccount is the one storage account that Azurite serves.
const AzureAccount = "shoptfstate"

// Azurite starts an empty blob service, whose account key is the Secret. The
// account is named by a request's path, or by its Host as on Azure.
//
// The context bounds the start, not the server's life.
func Azurite(ctx context.Context, o Options) (*Server, error) { return azurite().start(ctx, o) }

// Dynalite starts an empty DynamoDB, natively whatever the runtime. It accepts
// any credentials, so there is no Secret.
//
// The context bounds the start, not the server's life.
func Dynalite(ctx context.Context, o Options) (*Server, error) { return dynalite().start(ctx, o) }

func azurite() kind {
	key := make([]byte, 64)
	_, _ = rand.Read(key)
	secret := base64.StdEncoding.EncodeToString(key)
	accounts := AzureAccount + ":" + secret
	flags := func(host, port string) []string {
		return []string{"--blobHost", host, "--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"}
	}
	k := nodeKind("Azurite", provision.FindAzurite, func(path string) []string {
		return append([]string{path}, flags("127.0.0.1", "0")...)
	}, "AZURITE_ACCOUNTS="+accounts)
	k.secret = secret
	k.ready = readyWithHeader("/"+AzureAccount+"?comp=list", "X-Ms-Request-Id")
	k.image = &image{
		setting: "LABS_AZURITE_IMAGE", pinned: "mcr.microsoft.com/azure-storage/azurite:3.37.0", port: "10000/tcp",
		command: append([]string{"azurite-blob"}, flags("0.0.0.0", "10000")...),
		env:     map[string]string{"AZURITE_ACCOUNTS": accounts},
	}
	return k
}

// dynaliteMain replaces dynalite's own command, which treats port 0 as 4567 and so cannot ask
// for a free port.
const dynaliteMain = `
const server = require(process.argv[1])({createTableMs: 0, deleteTableMs: 0, updateTableMs: 0})
server.listen(0, "127.0.0.1", () => console.log("dynalite listens on 127.0.0.1:" + server.address().port))`

func dynalite() kind {
	k := nodeKind("dynalite", provision.FindDynalite, func(path string) []string {
		return []string{"--eval", dynaliteMain, filepath.Dir(path)}
	})
	k.ready = readyWithHeader("/", "X-Amzn-Requestid")
	return k
}

// nodeKind describes a server that Node runs, and that prints the port that it listens on.
func nodeKind(title string, find func(context.Context, func(provision.Progress)) (provision.Script, error), args func(path string) []string, env ...string) kind {
	return kind{
		title: title,
		find: func(ctx context.Context, progress func(provision.Progress)) ([]provision.Tool, error) {
			found, err := find(ctx, progress)
			return []provision.Tool{{Name: "node", Path: found.Node}, found.Tool}, err
		},
		sandbox: func(programs []provision.Tool) supervisor.Sandbox {
			node, main := programs[0].Path, programs[1].Path
			// Its dependencies are in the outermost node_modules, or below its own package.
			packages := strings.TrimSuffix(filepath.Dir(main), "/dist/src/blob")
			if above, _, ok := strings.Cut(main, "/node_modules/"); ok {
				packages = above + "/node_modules"
			}
			return supervisor.Sandbox{Programs: []string{node, beside(node, "lib"), packages}}
		},
		native: func(ctx context.Context, s *Server, programs []provision.Tool) (err error) {
			node, main := programs[0], programs[1]
			s.Description = title + " " + main.Version + ", native"
			if s.process, err = s.run(supervisor.Command{Path: node.Path, Args: args(main.Path)}, env...); err != nil {
				return err
			}
			return s.awaitAddress(ctx)
		},
	}
}

// beside returns a folder that is beside a program's own, as lib is beside bin.
func beside(program, name string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(program)), name)
}

// readyWithHeader returns a check that passes once a GET brings back a header that only the service sends.
func readyWithHeader(path, header string) func(context.Context, *Server) error {
	return func(ctx context.Context, s *Server) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.Address+path, nil)
		if err != nil {
			return err
		}
		resp, err := s.Transport().RoundTrip(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.StatusCode >= http.StatusInternalServerError || resp.Header.Get(header) == "" {
			return fmt.Errorf("it answered %s, with %s %q", resp.Status, header, resp.Header.Get(header))
		}
		return nil
	}
}
