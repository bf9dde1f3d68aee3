package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/cmd/labs/internal/host"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/station"
)

const (
	// classLabel has the name of the template that a Job was made from.
	classLabel = "labs/class"
	// learnerNote has a learner's ID, which is too long for a label.
	learnerNote = "labs/learner"
	// digestNote tells a Job that is still right from one that an upgrade has left behind.
	digestNote = "labs/digest"

	idInName = 16
	// keepSeconds is how long a Job outlasts its pod, if no host removes it.
	keepSeconds = 30
)

// plan is a Job that is wanted, and the port that its station listens on.
type plan struct {
	job  job
	port int
}

// planFor adds a learner's secret and the class's arguments to the template's first container.
func planFor(t podTemplate, args []string, r host.Request) (plan, error) {
	var spec podSpec
	if err := json.Unmarshal(t.Template.Spec, &spec); err != nil {
		return plan{}, err
	}
	if len(spec.Containers) == 0 || len(spec.Containers[0].Ports) == 0 {
		return plan{}, fmt.Errorf("the PodTemplate %s has no port in its first container; give it the one that a station is to listen on", t.Metadata.Name)
	}
	first := spec.Containers[0]
	port := first.Ports[0].ContainerPort
	all := slices.Concat(first.Args, []string{fmt.Sprintf("--listen=:%d", port)})
	for _, arg := range args {
		// Kubernetes would expand $(NAME).
		all = append(all, strings.ReplaceAll(arg, "$", "$$"))
	}

	var fields map[string]json.RawMessage
	var containers []map[string]json.RawMessage
	if err := json.Unmarshal(t.Template.Spec, &fields); err != nil {
		return plan{}, err
	}
	if err := json.Unmarshal(fields["containers"], &containers); err != nil {
		return plan{}, err
	}
	containers[0]["args"] = encode(all)
	containers[0]["env"] = encode(append(first.Env, encode(variable{station.SecretVar, r.Secret})))
	fields["containers"] = encode(containers)
	t.Template.Spec = encode(fields)

	labels := map[string]string{classLabel: t.Metadata.Name}
	maps.Copy(labels, t.Metadata.Labels)
	// Helm does not manage the Jobs.
	delete(labels, "app.kubernetes.io/managed-by")
	return plan{port: port, job: job{
		APIVersion: "batch/v1", Kind: "Job",
		Metadata: metadata{
			Name:        t.Metadata.Name + "-" + r.ID[:idInName],
			Labels:      labels,
			Annotations: map[string]string{learnerNote: r.ID, digestNote: class.Digest(append(encode(t.Template), t.Metadata.UID...))},
			Owners:      []owner{{APIVersion: "v1", Kind: "PodTemplate", Name: t.Metadata.Name, UID: t.Metadata.UID}},
		},
		// A pod's own deadline runs only once it has a node. The Job's also ends one that never gets there.
		Spec: jobSpec{ActiveDeadlineSeconds: spec.ActiveDeadlineSeconds, TTLSecondsAfterFinished: keepSeconds, Template: t.Template},
	}}, nil
}

// encode is for strings, and JSON that has been decoded once, which always encode.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}
