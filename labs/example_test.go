package labs_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/statelabs/statelabs/labs"
)

func ExampleOpen() {
	lab, err := labs.Open("locking")
	if err != nil {
		log.Fatal(err)
	}
	target, err := lab.Target("pg", "") // An empty name means the lab's default.
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lab.Title, "on", target.Backend, "with", target.Tool)
	// Output: State locking on pg with terraform
}

func ExampleLoad() {
	_, err := labs.Load(fstest.MapFS{"lab.yaml": {Data: []byte(`format: 1
id: first
title: A first plan
scenes:
  - id: start
    steps:
      - id: plan
        checks:
          - {label: A plan has run, ran: {comand: plan}}
`)}}, "first")
	fmt.Println(err)
	// Output: first/lab.yaml:9: unknown key "comand" in ran; did you mean "command"?
}

func ExampleLab_For() {
	lab := &labs.Lab{Scenes: []labs.Scene{
		{ID: "hold", Setup: []labs.Action{{Run: "terraform init"}}},
		{ID: "orphan", When: labs.When{Lock: []string{"outlives_holder"}}},
	}}
	for _, target := range []labs.Target{{Backend: "local", Tool: "terraform"}, {Backend: "s3", Tool: "tofu"}} {
		played := lab.For(target)
		fmt.Println(target.Backend, played.SceneIDs(), played.Scenes[0].Setup[0].Run)
	}
	// Output:
	// local [hold] terraform init
	// s3 [hold orphan] tofu init
}

func ExampleExpand() {
	line, err := labs.Expand("kill {{lock.pid}}", func(name string) (string, bool) { return "4321", name == "lock.pid" })
	fmt.Println(line, err)
	// Output: kill 4321 <nil>
}
