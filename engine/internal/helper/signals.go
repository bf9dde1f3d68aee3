package helper

import (
	"os"
	"os/signal"
	"syscall"
)

// Witness is the name of the process that tells the wrapper whether a signal
// was sent to the whole job. It is a link to bash.
const Witness = "labs-signals"

// outlast catches the signals that would end this process before its child. One
// that is ignored stays so, for the child to inherit, except SIGINT: Terraform
// handles that even in a script's background job.
func outlast() chan os.Signal {
	caught := make(chan os.Signal, 16)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE} {
		if s == syscall.SIGINT || !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught
}

// forwarder gives Terraform each signal once. One sent to `$!` reaches only the
// wrapper, and has to be passed on. One sent to the job, as by Ctrl-C, reaches
// Terraform too, and a second copy would make it exit without cleaning up.
//
// The kernel does not say which it was. So an idle process waits in the same
// job: if the signal has ended that one, it was sent to the job.
type forwarder struct {
	done        chan struct{}
	interrupted chan bool
}

func passOn(caught chan os.Signal, child int, witnessPath string) forwarder {
	f := forwarder{make(chan struct{}), make(chan bool)}
	w := startWitness(witnessPath)
	go func() {
		interrupted, running := false, true
		for running || len(caught) > 0 {
			select {
			case <-f.done:
				running = false
			case s := <-caught:
				interrupted = interrupted || s == syscall.SIGINT || s == syscall.SIGTERM
				switch {
				case !running || s == syscall.SIGPIPE || s == syscall.SIGQUIT:
				case w.alive():
					_ = syscall.Kill(child, s.(syscall.Signal))
				default:
					w.end()
					w = startWitness(witnessPath)
				}
			}
		}
		w.end()
		f.interrupted <- interrupted
	}()
	return f
}

// stop is called once the child has ended, and reports whether it was asked to.
func (f forwarder) stop() bool {
	close(f.done)
	return <-f.interrupted
}

// witness is a bash that reads its commands from a pipe.
type witness struct {
	pid            int
	ask, answering *os.File
}

// startWitness returns one that is not alive if none can be started.
func startWitness(path string) (w witness) {
	in, ask, err := os.Pipe()
	if err != nil {
		return w
	}
	defer in.Close()
	answering, out, err := os.Pipe()
	if err != nil {
		return w
	}
	defer out.Close()
	pid, _ := syscall.ForkExec(path, []string{Witness}, &syscall.ProcAttr{
		Dir: "/", Env: []string{"SHELL=" + path, "HOME=/"}, Files: []uintptr{in.Fd(), out.Fd(), out.Fd()},
	})
	return witness{pid, ask, answering}
}

// alive has it print a line, which it cannot do with a fatal signal on its way.
func (w witness) alive() bool {
	_, _ = w.ask.WriteString("echo\n")
	n, _ := w.answering.Read(make([]byte, 1))
	return n == 1
}

func (w witness) end() {
	_, _ = w.ask.Close(), w.answering.Close()
	if w.pid > 0 {
		_ = syscall.Kill(w.pid, syscall.SIGKILL)
		wait(w.pid)
	}
}
