package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/statelabs/statelabs/cmd/labs/internal/host"
	"github.com/statelabs/statelabs/cmd/labs/internal/host/kube"
)

// pods returns the provider for --host=kubernetes, once it has read the chart's template.
func (o classOptions) pods(ctx context.Context, streams Streams, h handout) (host.Provider, error) {
	template := os.Getenv(kube.TemplateVar)
	if template == "" {
		return nil, badInput{errors.New("--host=kubernetes runs inside a cluster; install the Helm chart in deploy/chart, or give --host alone for this machine")}
	}
	if err := o.checkImage(ctx, streams, h.taught); err != nil {
		return nil, err
	}
	cluster, err := kube.InCluster(kube.AccountFolder)
	if err != nil {
		return nil, err
	}
	// The first argument is "station", which the template already has.
	pods := kube.Pods{Cluster: cluster, Template: template, Args: o.stationArgs(h)[1:], Log: streams.Err}
	if err := pods.Check(ctx); err != nil {
		return nil, err
	}
	fmt.Fprintln(streams.Err, "Each learner gets a pod. Their marks are unverified until labs grade has replayed the work.")
	return pods, nil
}
