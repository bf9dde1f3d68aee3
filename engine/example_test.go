package engine_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// exampleLab needs only bash.
const exampleLab = `
format: 1
id: notes
title: Notes
tools: [none]
scenes:
  - id: write
    steps:
      - id: save
        checks: [{label: notes.txt exists, file: {path: notes.txt}}]
        solution: [{in: A, run: echo hello > notes.txt}]
`

func openExample(ctx context.Context) *engine.Runner {
	lab, err := labs.Load(fstest.MapFS{"lab.yaml": {Data: []byte(exampleLab)}}, "notes")
	if err != nil {
		log.Fatal(err)
	}
	runner, err := engine.Open(ctx, engine.Config{Lab: lab, Target: labs.Target{Backend: "local", Tool: labs.NoTool}})
	if err != nil {
		log.Fatal(err)
	}
	return runner
}

// Play a scene, and read its checklist and timeline.
func Example() {
	ctx := context.Background()
	runner := openExample(ctx)
	defer runner.Close()
	scene, err := runner.Start(ctx, "write", engine.Display{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer scene.Close()

	fmt.Println("complete:", scene.Status().Complete())
	if err := scene.Do(ctx, labs.Action{In: "B", Run: "touch notes.txt"}); err != nil {
		fmt.Println(err)
	}
	fmt.Println("complete:", scene.Status().Complete())
	for _, e := range scene.Timeline() {
		if e.Code == engine.EventLine {
			fmt.Println(e.Terminal, "ran", e.Line)
		}
	}
	// Output:
	// complete: false
	// complete: true
	// B ran touch notes.txt
}

// A mark comes from repeating an attempt's actions, and not from what it claims.
func ExampleRunner_Replay() {
	ctx := context.Background()
	runner := openExample(ctx)
	defer runner.Close()

	replayed, err := runner.Replay(ctx, engine.Attempt{
		Scene:   "write",
		Actions: []labs.Action{{In: "A", Run: "touch other.txt"}, {}},
		Seen:    []engine.Claim{{Step: "save", Points: 1, Action: 1}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("claimed", replayed.Differs.Seen, "and earned", replayed.Status.Points())
	// Output: claimed 1 and earned 0
}

// Prove shows that each step fails when nothing is done, and passes with its solution.
func ExampleRunner_Prove() {
	ctx := context.Background()
	runner := openExample(ctx)
	defer runner.Close()

	proofs, err := runner.Prove(ctx, engine.ProveOptions{})
	if err != nil {
		fmt.Println(err)
	}
	for _, p := range proofs {
		fmt.Println(p.Step, p.Kind, p.Passed)
	}
	// Output:
	// save idle true
	// save solution true
}
