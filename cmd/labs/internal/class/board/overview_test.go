package board

import (
	"slices"
	"testing"

	"github.com/statelabs/statelabs/cmd/labs/internal/class"
	"github.com/statelabs/statelabs/labs"
)

func TestAPredictionInAFormerWordingCountsForItsOption(t *testing.T) {
	q := labs.Question{Options: []labs.Option{{Text: "Goes through"}, {Text: "Is refused", Was: []string{"Fails"}}}}
	got := bars(q, []class.Prediction{{Given: "Fails", Measured: "Fails"}, {Given: "Is refused"}}, forInstructor)
	if want := []bar{{"Goes through", 0, false}, {"Is refused", 2, true}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
