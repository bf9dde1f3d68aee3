package tui

import (
	"strings"
	"testing"
)

const lockError = `$ terraform plan
╷
│ Error: Error acquiring the state lock
│
│ Error message: operation error S3:
│ PutObject, https response error
│ StatusCode: 412
│ Lock Info:
│   ID:        4ee12f2a-0387-1732-71a4-590f0809
0382
│   Path:      shop.tfstate
│   Who:       ada@laptop
│
│ Terraform acquires a state lock to protect
│ the state. Using -lock=false is not
│ recommended.
╵
$`

func TestALockErrorKeepsItsHeadingAndIDInAnyPaneThatHoldsThem(t *testing.T) {
	for height := 3; height < 17; height++ {
		var shown []string
		for _, r := range shortenLockError(rowsOf(strings.Split(lockError, "\n"), -5), height, &look{}) {
			shown = append(shown, r.styled)
		}
		text := strings.Join(shown, "\n")
		whole := strings.Contains(text, lockErrorHeading) && strings.Contains(text, "590f0809\n0382") && strings.HasSuffix(text, "\n$")
		if whole != (height >= 6) || len(shown) > height || height >= 8 && !strings.Contains(text, "ada@laptop") {
			t.Errorf("in %d rows:\n%s", height, text)
		}
	}
}
