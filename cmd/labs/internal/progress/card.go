package progress

import (
	"slices"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// Card is a learner's results in the scenes that they play. It is kept in memory,
// so a lab goes on with a true score even when the disk fails.
type Card struct {
	lab    *labs.Lab
	scenes map[string]Scene
}

// Score sums up a card.
type Score struct {
	Points int `json:"points"`
	Max    int `json:"max"`
	// Complete counts the finished scenes, of Scenes.
	Complete int `json:"complete"`
	Scenes   int `json:"scenes"`
}

// Finished reports whether every scene is complete.
func (s Score) Finished() bool { return s.Complete == s.Scenes }

// NewCard returns an empty card for a lab as the learner plays it.
func NewCard(lab *labs.Lab) *Card { return &Card{lab, map[string]Scene{}} }

// Lab returns the lab as the learner plays it.
func (c *Card) Lab() *labs.Lab { return c.lab }

// Scene returns the results in one scene.
func (c *Card) Scene(id string) Scene { return c.scenes[id] }

// Note takes in an attempt. It becomes the best unless a better one was made.
func (c *Card) Note(attempt engine.Attempt, status engine.Status) {
	c.scenes[attempt.Scene] = c.scenes[attempt.Scene].with(c.lab, attempt, status)
}

// Illustrate keeps an attempt's exhibits, if that attempt is the best.
func (c *Card) Illustrate(attempt engine.Attempt, e Exhibits) {
	c.scenes[attempt.Scene] = c.scenes[attempt.Scene].illustrated(attempt, e)
}

// Skip marks a scene as passed over.
func (c *Card) Skip(id string) {
	scene := c.scenes[id]
	scene.Skipped = true
	c.scenes[id] = scene
}

// Points returns what the learner is shown for a scene.
func (c *Card) Points(scene labs.Scene) int {
	saved := c.scenes[scene.ID]
	points := saved.Points()
	if saved.Known != nil {
		points = *saved.Known
	}
	// The scene may have been worth more when it was played.
	return min(points, scene.Points())
}

// Score returns the totals that the learner is shown.
func (c *Card) Score() Score {
	score := Score{Scenes: len(c.lab.Scenes)}
	for _, scene := range c.lab.Scenes {
		score.Points += c.Points(scene)
		score.Max += scene.Points()
		if c.scenes[scene.ID].Complete {
			score.Complete++
		}
	}
	return score
}

// Next returns the scene to play after one, going round to any that were passed
// over. After "" it returns where a run begins, which may be a skipped scene if
// only those are left. It returns false if there is none.
func (c *Card) Next(after string) (sceneID string, ok bool) {
	ids := c.lab.SceneIDs()
	if at := slices.Index(ids, after); at >= 0 {
		ids = slices.Concat(ids[at+1:], ids[:at])
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return c.scenes[id].Complete })
	if i := slices.IndexFunc(ids, func(id string) bool { return !c.scenes[id].Skipped }); i >= 0 {
		return ids[i], true
	}
	if after == "" && len(ids) > 0 {
		return ids[0], true
	}
	return "", false
}
