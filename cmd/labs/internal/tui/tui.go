// Package tui is the full-screen view of a play: a lesson and its checklist
// beside two real terminals. It holds no rules. It draws the play's View, and
// turns keys and clicks into the play's commands.
//
// A page is anything that covers the panes, such as the debrief. Every command
// is one row of the table in commands.go, from which the menu, the footer and
// the help are made.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/statelabs/statelabs/cmd/labs/internal/play"
)

const (
	// framesPerSecond is the most that Bubble Tea offers. It draws on a tick, so an
	// echo waits for up to one frame.
	framesPerSecond = 120
	// gcPercent is low because over half of the live heap is the emulators' parse
	// buffers. They are hardly touched, but at the default they would let as much
	// garbage again build up between collections.
	gcPercent = 50
)

// Options say what the screen shows besides the play.
type Options struct {
	// Next returns the commands that the debrief suggests.
	Next func() []string
	// RunLine returns the command that plays the lab with an ID on a backend.
	RunLine func(lab, backend string) string
	// SaveNotes writes the debrief to a new file, and returns its path.
	SaveNotes func(markdown string) (string, error)
}

// Run shows a play on the process's terminal until the learner quits, ctx ends
// or a signal asks it to stop.
func Run(ctx context.Context, p *play.Play, o Options) error {
	ctx, release := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM)
	defer release()
	playing, stop := context.WithCancel(ctx)
	defer stop()

	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	m := newModel(playing, p, o, os.Getenv)
	reader := &pasteReader{File: os.Stdin}
	program := tea.NewProgram(withKeyboard{m, reader}, tea.WithInput(reader), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	defer context.AfterFunc(playing, program.Quit)()
	_, err := program.Run()

	stop()
	// A terminal that has hung up cannot be restored, and that is no failure.
	hungUp := errors.Is(err, syscall.EIO) || !term.IsTerminal(int(os.Stdout.Fd()))
	if err != nil && ctx.Err() == nil && !hungUp {
		return fmt.Errorf("drawing the screen: %w", err)
	}
	return nil
}
