// Package ui is the full-screen player: a lesson and its checklist beside two
// real terminals.
//
// The model holds what lasts for the whole lab, a play holds one attempt at a
// scene, and a page is anything that covers both, such as the debrief. Every
// command is one row of the table in commands.go, from which the menu, the
// footer and the help are made.
package ui

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	tea "charm.land/bubbletea/v2"

	"github.com/statelabs/statelabs/cmd/labs/internal/class/member"
	"github.com/statelabs/statelabs/cmd/labs/internal/progress"
	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
)

const (
	// framesPerSecond is the most that Bubble Tea offers. It draws on a tick, so an
	// echo waits for up to one frame.
	framesPerSecond = 120
	// gcPercent is low because over half of the live heap is the emulators' parse
	// buffers, which are hardly touched and so would only make room for garbage.
	gcPercent = 50
)

// Options says what to play.
type Options struct {
	Runner *engine.Runner
	Lesson *content.Lesson
	Store  *progress.Store
	// Scene is where to start. With none, the debrief opens.
	Scene string
	// Demo plays the solution, an action for each key press.
	Demo bool
	// Class is told how the learner stands. It is nil outside a class.
	Class *member.Member
	// Next returns the commands that the debrief suggests.
	Next func() []string
	// RunLine returns the command that plays this lab on a backend.
	RunLine func(backend string) string
}

// Summary is the learner's standing when they left.
type Summary struct {
	Points, Max int
	// Finished is set when every scene is complete.
	Finished bool
	// Unsaved is why the last save failed, or nil if progress is on disk.
	Unsaved error
}

// Run plays the lab on the process's terminal until the learner quits, ctx
// ends or a signal asks it to stop. It saves progress and closes the scene in
// each case.
func Run(ctx context.Context, o Options) (Summary, error) {
	for _, left := range o.Runner.LeftOut() {
		if left.Scene == o.Scene {
			return Summary{}, fmt.Errorf("the scene %s cannot run here: %s", left.Scene, left.Why)
		}
	}
	if _, ok := o.Runner.Lab().Scene(o.Scene); !ok && o.Scene != "" {
		return Summary{}, fmt.Errorf("%s has no scene %q", o.Runner.Lab().ID, o.Scene)
	}
	ctx, release := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	defer release()
	playing, stop := context.WithCancel(ctx)
	defer stop()

	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	m := newModel(playing, o, os.Getenv)
	reader := &pasteReader{File: os.Stdin}
	program := tea.NewProgram(withKeyboard{m, reader}, tea.WithInput(reader), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	m.jobs = newQueue(program.Send)
	defer context.AfterFunc(playing, program.Quit)()
	_, err := program.Run()

	stop()
	m.leave()
	m.jobs.finish()
	summary := m.record.summary()
	// A terminal that has hung up cannot be restored, and that is no failure.
	if err != nil && ctx.Err() == nil {
		return summary, fmt.Errorf("drawing the screen: %w", err)
	}
	return summary, nil
}
