package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"
)

// A keeper is the labs binary, run under a supervisor as a stand-in for a container. It prints
// the container's log, ends when the container does, and removes the container when asked to
// stop. So a container is removed even after a kill -9 of the runner, with no need for
// testcontainers' Ryuk image. As a separate process, it also keeps testcontainers' panics,
// hangs and cached failures out of the runner.
const (
	keeperArg = "keep-container"
	jobVar    = "LABS_KEEPER_ORDER"

	saidPulling = "labs: pulling the image"
	saidPulled  = "labs: the image is here"
	saidAbsent  = "labs: the image is not here"
	saidFailed  = "labs: failed: "

	pingLimit    = 5 * time.Second
	pullAttempts = 2
)

// keeperJob is what a keeper is asked to do. It is passed as JSON in jobVar.
type keeperJob struct {
	Name, Image, Port string
	Command           []string
	Env               map[string]string
	PullOnly, NoPull  bool
}

// Running from init lets any binary that imports the engine be a keeper.
func init() {
	encoded := os.Getenv(jobVar)
	if len(os.Args) != 2 || os.Args[1] != keeperArg || encoded == "" {
		return
	}
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	signal.Ignore(syscall.SIGPIPE)
	var job keeperJob
	err := json.Unmarshal([]byte(encoded), &job)
	if err == nil {
		err = job.keep(ctx)
	}
	if err != nil {
		fmt.Printf("%s%.600s\n", saidFailed, strings.Join(strings.Fields(err.Error()), " "))
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func (job keeperJob) keep(ctx context.Context) error {
	pulling, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	log.SetDefault(&pullWatch{giveUp: giveUp})

	engine, err := connect(ctx)
	if err != nil {
		return fmt.Errorf("no container engine is usable: %w", err)
	}
	if _, err = engine.Client().ImageInspect(ctx, job.Image); errdefs.IsNotFound(err) {
		if job.NoPull {
			return errors.New(saidAbsent)
		}
		fmt.Println(saidPulling)
		if err = pullImage(pulling, engine, job.Image); pulling.Err() != nil {
			err = context.Cause(pulling)
		}
	}
	if err != nil {
		return fmt.Errorf("could not get %s: %w", job.Image, err)
	}
	fmt.Println(saidPulled)
	if job.PullOnly {
		return nil
	}

	err = job.run(ctx, engine)
	_, removal := engine.Client().ContainerRemove(context.WithoutCancel(ctx), job.Name, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsNotFound(removal) {
		removal = nil
	}
	return errors.Join(err, removal)
}

// pullImage checks the outcome itself, because testcontainers drops an error
// that arrives once the engine has begun to reply, as all of Podman's do.
func pullImage(ctx context.Context, engine *testcontainers.DockerProvider, name string) error {
	if err := engine.PullImage(ctx, name); err != nil {
		return err
	}
	if _, err := engine.Client().ImageInspect(ctx, name); !errdefs.IsNotFound(err) {
		return err
	}
	again, err := engine.Client().ImagePull(ctx, name, client.ImagePullOptions{})
	if err != nil {
		return err
	}
	defer again.Close()
	if err := again.Wait(ctx); err != nil {
		return err
	}
	_, err = engine.Client().ImageInspect(ctx, name)
	return err
}

func (job keeperJob) run(ctx context.Context, engine *testcontainers.DockerProvider) error {
	port := network.MustParsePort(job.Port)
	// The creation is never cancelled: it could still finish, after the container was thought removed.
	c, err := engine.CreateContainer(context.WithoutCancel(ctx), testcontainers.ContainerRequest{
		Name: job.Name, Image: job.Image, Cmd: job.Command, Env: job.Env, ExposedPorts: []string{job.Port},
		HostConfigModifier: func(h *container.HostConfig) {
			h.PortBindings = network.PortMap{port: {{HostIP: netip.AddrFrom4([4]byte{127, 0, 0, 1})}}}
		},
	})
	if err != nil {
		return err
	}
	if err := c.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	// A container that has already ended has no port, and its log says why.
	if mapped, err := c.MappedPort(ctx, job.Port); err == nil {
		fmt.Printf("labs: the container listens on 127.0.0.1:%s\n", mapped.Port())
	}
	logs, err := engine.Client().ContainerLogs(ctx, job.Name, client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true, Follow: true})
	if err == nil {
		_, _ = stdcopy.StdCopy(os.Stdout, os.Stdout, logs)
		_ = logs.Close()
	}
	// Not every engine keeps a log, so the end of the log does not mean that the container has ended.
	wait := engine.Client().ContainerWait(ctx, job.Name, client.ContainerWaitOptions{Condition: container.WaitConditionNotRunning})
	select {
	case result := <-wait.Result:
		return fmt.Errorf("the container ended with status %d", result.StatusCode)
	case err := <-wait.Error:
		return err
	}
}

// connect has a deadline of its own, since testcontainers waits for ever on a
// socket that never answers.
func connect(ctx context.Context) (*testcontainers.DockerProvider, error) {
	ctx, cancel := context.WithTimeout(ctx, pingLimit)
	defer cancel()
	var engine *testcontainers.DockerProvider
	done := make(chan error, 1)
	go func() {
		err := pingChosen(ctx)
		if err == nil {
			engine, err = testcontainers.NewDockerProvider()
		}
		if err == nil {
			err = onThisMachine(engine.Client().(*testcontainers.DockerClient).DaemonHost())
		}
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return engine, err
		}
	case <-ctx.Done():
	}
	return nil, fmt.Errorf("it did not answer within %s", pingLimit)
}

// pingChosen stops testcontainers from quietly using another engine when the
// one that the user named is down.
func pingChosen(ctx context.Context) error {
	host := os.Getenv("DOCKER_HOST")
	if host == "" {
		return nil
	}
	if err := onThisMachine(host); err != nil {
		return err
	}
	chosen, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	defer chosen.Close()
	_, err = chosen.Ping(ctx, client.PingOptions{})
	return err
}

func onThisMachine(host string) error {
	u, err := url.Parse(host)
	if err != nil {
		return errors.New("DOCKER_HOST is not an address such as unix:///path/to/socket")
	}
	if ip, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "unix" || u.Scheme == "tcp" && (ip.IsLoopback() || u.Hostname() == "localhost") {
		return nil
	}
	return fmt.Errorf("%s is not on this machine, and servers listen only on 127.0.0.1", u.Redacted())
}

// pullWatch is testcontainers' logger. Offline, the library retries a pull for
// a quarter of an hour, and only its log says that it is failing.
type pullWatch struct {
	failures int
	giveUp   context.CancelCauseFunc
}

func (w *pullWatch) Printf(format string, args ...any) {
	if !strings.HasPrefix(format, "Failed to pull image") || len(args) == 0 {
		return
	}
	if w.failures++; w.failures >= pullAttempts {
		w.giveUp(fmt.Errorf("%v", args[0]))
	}
}
