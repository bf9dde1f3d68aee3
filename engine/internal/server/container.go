package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/distribution/reference"

	"github.com/statelabs/statelabs/engine/internal/provision"
	"github.com/statelabs/statelabs/engine/internal/supervisor"
)

const (
	pullLimit = time.Hour
	// keeperGrace is for removing a container, even one still being created.
	keeperGrace = 25 * time.Second
)

// image says how to run a server in a container.
type image struct {
	setting string // the variable that replaces pinned
	pinned  string
	port    string
	command []string
	env     map[string]string
}

func (i *image) name() (string, error) {
	name := os.Getenv(i.setting)
	if name == "" {
		return i.pinned, nil
	}
	if _, err := reference.ParseAnyReference(name); err != nil {
		return "", fmt.Errorf("%w: %s is %.80q; set it to the name of an image, such as %s", provision.ErrSetting, i.setting, name, i.pinned)
	}
	return name, nil
}

func (k kind) pull(ctx context.Context, name string, o Options) error {
	s, err := k.newServer(nil)
	if err != nil {
		return err
	}
	return errors.Join(k.startKeeper(ctx, s, keeperJob{Image: name, PullOnly: true}, o), s.Stop())
}

func (k kind) inContainer(ctx context.Context, s *Server, name string, o Options) error {
	s.Description = fmt.Sprintf("%s in a container, from %s", k.title, name)
	err := k.startKeeper(ctx, s, keeperJob{
		Name:  "labs-" + strings.ToLower(k.title+"-"+rand.Text()[:10]),
		Image: name, Port: k.image.port, Command: k.image.command, Env: k.image.env,
	}, o)
	if err != nil {
		return err
	}
	return s.awaitAddress(ctx)
}

// startKeeper returns once the keeper has the image.
func (k kind) startKeeper(ctx context.Context, s *Server, job keeperJob, o Options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	forbidden := provision.MayInstall(ctx, "the image "+job.Image)
	job.NoPull = forbidden != nil
	encoded, err := json.Marshal(job)
	if err != nil {
		return err
	}
	// The user's environment names their engine and its credentials. None of it
	// goes into the container.
	env := []string{jobVar + "=" + string(encoded), "TESTCONTAINERS_RYUK_DISABLED=true"}
	for _, v := range os.Environ() {
		if !strings.HasPrefix(v, "TESTCONTAINERS_RYUK_DISABLED=") {
			env = append(env, v)
		}
	}
	s.process, err = s.run(supervisor.Command{Path: self, Args: []string{keeperArg}, Env: env, StopSignal: syscall.SIGTERM, Grace: keeperGrace})
	if err != nil {
		return err
	}
	announced := false
	hasImage := func(context.Context) error {
		said := s.process.output()
		if !announced && strings.Contains(said, saidPulling) {
			o.say("Pulling %s", job.Image)
			announced = true
		}
		if !strings.Contains(said, saidPulled) {
			return errors.New("the image has not arrived")
		}
		return nil
	}
	if err = s.await(ctx, pullLimit, hasImage); err == nil || hasImage(ctx) == nil {
		return nil
	}
	m := regexp.MustCompile(saidFailed + `(.*\S)`).FindStringSubmatch(s.process.output())
	switch {
	case m == nil || ctx.Err() != nil:
		return err
	case m[1] == saidAbsent:
		return forbidden
	case announced:
		return fmt.Errorf("%s\nConnect to the internet, set %s to an image in reach, or use --runtime native", m[1], k.image.setting)
	}
	return fmt.Errorf("%s\nStart Docker or Podman, set DOCKER_HOST to its socket, or use --runtime native", m[1])
}
