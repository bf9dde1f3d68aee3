package cli

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/host/station"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/cmd/labs/internal/web"
)

// newStation is the command that labs class --host starts for each learner.
func newStation(streams Streams) *cobra.Command {
	var o runOptions
	var patience time.Duration
	cmd := &cobra.Command{
		Use: "station LAB...", Short: "Run one learner's labs for labs class --host", Hidden: true, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.station(cmd.Context(), streams, args, patience)
		},
	}
	o.add(cmd)
	o.machine.add(cmd)
	seedFlag(cmd, &o.Seed, "the class's draw")
	cmd.Flags().StringVar(&o.web.listen, "listen", "", "in a pod, listen on `ADDRESS`, and use no sandbox (default: file 3, until the input ends)")
	cmd.Flags().DurationVar(&patience, "patience", 10*time.Minute, "end after this `TIME` with no host")
	return cmd
}

func (o runOptions) station(ctx context.Context, streams Streams, names []string, patience time.Duration) error {
	secret := os.Getenv(station.SecretVar)
	if secret == "" {
		return badInput{errors.New("this command is for labs class --host to run")}
	}
	taught, err := classOptions{targetFlags: o.targetFlags}.taught(names)
	if err != nil {
		return err
	}
	folder, err := progress.Folder()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	course := &webCourse{options: o, log: io.Discard, taught: taught, sandbox: o.web.listen == ""}
	var listener net.Listener
	if o.web.listen != "" {
		listener, err = net.Listen("tcp", o.web.listen)
	} else {
		inherited := os.NewFile(3, "listener")
		listener, err = net.FileListener(inherited)
		_ = inherited.Close()
		go func() {
			defer cancel()
			_, _ = io.Copy(io.Discard, streams.In)
		}()
	}
	if err != nil {
		return err
	}
	return station.Run(ctx, listener, station.Options{
		Secret: secret, Labs: stationLabs(taught), Folder: folder, Patience: patience,
		Page: func() web.Options {
			return web.Options{First: course.nextTaught(), Course: course.list, Open: course.open}
		},
	})
}
