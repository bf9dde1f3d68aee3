package backend

import (
	"testing"
	"time"
)

func TestRelabel(t *testing.T) {
	const stored = `{"ID":"1","Operation":"OperationTypeApply","Info":"","Who":"me@here","Version":"1.15.5","Created":"2026-01-05T09:00:00.5Z","Path":"p"}`
	for _, c := range []struct {
		alias        Alias
		who, created string
	}{
		{Alias{Who: "bob@laptop"}, "bob@laptop", "2026-01-05T09:00:00.5Z"},
		{Alias{Who: "bob"}, "bob@here", "2026-01-05T09:00:00.5Z"},
		{Alias{Age: 10 * time.Hour}, "me@here", "2026-01-04T23:00:00.5Z"},
	} {
		want := ParseInfo([]byte(stored))
		want.Who, want.Created = c.who, c.created
		if data, changed := c.alias.Relabel([]byte(stored)); !changed || ParseInfo(data) != want {
			t.Errorf("%+v gave %s", c.alias, data)
		}
	}
	if _, changed := (Alias{Application: "psql"}).Relabel([]byte(stored)); changed {
		t.Error("an alias with no name or age changed Lock Info")
	}
	for _, data := range []string{"", "not JSON", `{"version":4}`, `{"ID":"1","Created":"today"}`} {
		if _, changed := (Alias{Who: "bob"}).Relabel([]byte(data)); changed {
			t.Errorf("%q was taken for Lock Info", data)
		}
	}
}
