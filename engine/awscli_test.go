package engine

import (
	"testing"

	"github.com/statelabs/statelabs/labs"
)

func TestTheAWSCLICallsTheLab(t *testing.T) {
	t.Parallel()
	r := openScene(t, `
    states: [{backend: s3, table: true}]
    setup: [{run: terraform init && terraform apply -auto-approve}]
    steps: `+neverDone, map[string]string{"main.tf": testConfig}, on("s3"))
	// Grading needs it to work in the sandbox, where a call to the real AWS fails.
	r.config.Sandbox = true
	p := startScene(t, r)
	p.hold()
	// This puts a new CLI in the position of one that ignores the variable.
	p.do(labs.Action{In: "B", Run: "unset AWS_ENDPOINT_URL; export AWS_MAX_ATTEMPTS=1", Until: "done"})
	p.says("B", "aws s3 cp s3://tfstate/terraform.tfstate -", `"lineage"`)
	p.says("B", "aws dynamodb scan --table-name locks --region eu-west-1", p.Status().Lock.Info.ID)
	p.says("B", "aws sts get-caller-identity", "user/lab")
}
