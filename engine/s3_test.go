package engine

import (
	"strings"
	"testing"
)

func TestOnS3AWriteKeepsNoOldMetadata(t *testing.T) {
	t.Parallel()
	p := startScene(t, openRunner(t, planThenOutput, on("s3")))
	const put = "curl -s -X PUT -H 'Content-Type: application/json' "
	p.sh("A", "terraform apply -auto-approve; curl -s $STATE_URL > old.json; terraform apply -auto-approve -var release=2")
	p.says("A", "curl -sI $STATE_URL | grep -ci x-amz-checksum-sha256", "1")

	p.sh("A", put+"--data-binary @old.json $STATE_URL")
	p.says("A", "curl -sI $STATE_URL | grep -ci x-amz-checksum-sha256", "0")
	p.says("A", "terraform plan > /dev/null; echo exit=$?", "exit=0")

	p.sh("A", put+"-H 'X-Amz-Meta-Name: first' -d 1 $BUCKET_URL/a; "+put+"-H 'X-Amz-Meta-Stale: yes' -d 2 $BUCKET_URL/b")
	p.sh("A", put+"-H 'X-Amz-Copy-Source: tfstate/a' -d '' $BUCKET_URL/b")
	if got := strings.ToLower(p.output("A", "curl -sI $BUCKET_URL/b")); !strings.Contains(got, "meta-name: first") || strings.Contains(got, "stale") {
		t.Errorf("a copy should have its source's metadata and no other:\n%s", got)
	}
}
