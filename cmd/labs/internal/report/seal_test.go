package report

import "testing"

// The page in testdata stands for feedback that is already written, and is never changed.
func TestAStoredFeedbackPageIsKnownByItsSeal(t *testing.T) {
	if pages, err := earlierPages("testdata"); err != nil || !pages["feedback-format-1.html"] {
		t.Errorf("got %v, %v", pages, err)
	}
}
