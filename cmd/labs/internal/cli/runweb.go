package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/statelabs/statelabs/cmd/labs/internal/web"
)

// webPort is tried first. A browser keeps a page's settings by port, so the same port keeps them.
const webPort = "7171"

// webFlags are --web and those that go with it.
type webFlags struct {
	on, noOpen bool
	listen     string
}

func (f *webFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.on, "web", false, "play in a browser")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "with --web, only print the link")
	cmd.Flags().StringVar(&f.listen, "listen", "", "with --web, serve on this `ADDRESS`, as HOST, HOST:PORT or :PORT (default: only this machine)")
	completeFlag(cmd, "listen", cobra.NoFileCompletions)
}

// args checks the arguments of labs run. With --web the lab is optional, unless a flag such as --scene needs one.
func (o *runOptions) args(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"no-open", "listen"} {
		if !o.web.on && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for the browser; give --web too, or leave it out", name)
		}
	}
	if len(args) > 0 || !o.web.on || cmd.Flags().Changed("join") || cmd.Flags().Changed("learner") {
		return o.join.args(cmd, args)
	}
	for _, name := range []string{"scene", "restart", "seed", "backend", "tool"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is about one lab; name it, as in: labs run locking --web --%[1]s", name)
		}
	}
	return nil
}

// open listens on loopback, and on the usual port if that is free, unless --listen says otherwise.
func (f webFlags) open() (_ net.Listener, host string, err error) {
	host, port, err := net.SplitHostPort(f.listen)
	ports := []string{port}
	if err != nil {
		host, ports = cmp.Or(strings.Trim(f.listen, "[]"), "127.0.0.1"), []string{webPort, "0"}
	}
	if _, err := strconv.Atoi(host); err == nil {
		return nil, "", badInput{fmt.Errorf("--listen needs an address, as in 127.0.0.1:%s", host)}
	}
	var l net.Listener
	for _, port := range ports {
		if l, err = net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
			return l, host, nil
		}
	}
	return nil, "", badInput{fmt.Errorf("cannot listen on %.80q: %w; give --listen an address of this machine and a free port", f.listen, cmp.Or(errors.Unwrap(err), err))}
}

// serve plays in a browser until it is interrupted.
func (o runOptions) serve(ctx context.Context, streams Streams, args []string) error {
	course := &webCourse{options: o, log: streams.Err}
	options := web.Options{Course: course.list, Open: course.open}
	if len(args) > 0 {
		var err error
		// Standard output is only for the link.
		if options.First, err = course.begin(ctx, Streams{In: streams.In, Out: streams.Err, Err: streams.Err}, args[0]); err != nil {
			return err
		}
	}
	listener, host, err := o.web.open()
	if err != nil {
		return err
	}
	options.Host = host
	page := web.New(ctx, options)
	server := &http.Server{Handler: page, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	at := listener.Addr().(*net.TCPAddr)
	if !at.IP.IsLoopback() {
		fmt.Fprintln(streams.Err, "Anyone who has this link gets a shell as you, and it goes as plain HTTP. Use it only on a network that you trust.")
	}
	if at.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	address := net.JoinHostPort(host, strconv.Itoa(at.Port))
	fmt.Fprintln(streams.Out, page.Link(address))
	fmt.Fprintln(streams.Err, "Open that link in a browser, and keep this running. Ctrl-C ends it, and your progress is kept.")
	if !o.web.noOpen {
		go openBrowser(page.Invitation(address))
	}
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	return errors.Join(err, page.Close(), server.Close())
}

// openBrowser shows a link if it can. The link has been printed either way.
func openBrowser(link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	cmd := exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), link)
	// In a session of its own, a browser outlives Ctrl-C and cannot take the terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_ = cmd.Run()
}
