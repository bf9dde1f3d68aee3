package grade

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"github.com/statelabs/statelabs/content"
	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// labCache is the cache as one lab on one target sees it. It makes the keys, and
// decides what is kept. A nil one has nothing and keeps nothing.
type labCache struct {
	cache       *Cache
	toolVersion string
	timeout     time.Duration
	// scenes has the digest of each scene's inputs, by ID.
	scenes map[string]string
}

// sceneInputs is all that decides a scene's mark, apart from the attempt.
type sceneInputs struct {
	Self        string
	Target      labs.Target
	ToolVersion string
	// ToolFile is the digest of what --tool-path names, which may be any build.
	ToolFile string
	Runtime  string
	// Lab has the providers, and no scenes, so that editing one scene leaves the others cached.
	Lab   labs.Lab
	Scene labs.Scene
	// Waits has the Until of the scene's own actions, which their JSON leaves out.
	Waits []string
	Files map[string][]byte
	// Blank has the titles that reports take from the lesson.
	Blank Scene
}

// forLab returns nil if there is no cache, no sandbox to keep submissions from writing
// to it, or no way to make a key. In the last case the replay will report the cause.
func (c *Cache) forLab(ctx context.Context, config engine.Config, lesson *content.Lesson) *labCache {
	if c == nil || !config.Sandbox {
		return nil
	}
	lab := config.Lab.For(config.Target)
	s := sceneInputs{Self: c.self, Target: config.Target, Runtime: config.Runtime, Lab: *lab}
	s.Lab.Scenes = nil
	var err error
	if s.ToolVersion, err = engine.ToolVersion(ctx, config); err == nil && config.ToolPath != "" {
		s.ToolFile, err = digestFile(config.ToolPath)
	}
	if err != nil {
		return nil
	}
	l := &labCache{cache: c, toolVersion: s.ToolVersion, timeout: config.ReplayLimit, scenes: map[string]string{}}
	for _, scene := range lab.Scenes {
		s.Scene, s.Waits, s.Blank = scene, waits(scene), unattempted(scene, lesson)
		if s.Files, err = lab.Files(scene); err != nil {
			return nil
		}
		if l.scenes[scene.ID], err = digest(s); err != nil {
			return nil
		}
	}
	return l
}

func waits(scene labs.Scene) []string {
	actions := slices.Clone(scene.Setup)
	for _, cue := range scene.Cues {
		actions = append(actions, cue.Do...)
	}
	var all []string
	for _, a := range actions {
		all = append(all, a.Until)
	}
	return all
}

func (l *labCache) key(attempt engine.Attempt) (string, error) {
	return digest([]any{cacheFormat, l.scenes[attempt.Scene], attempt})
}

// get returns the mark that an attempt had before, unless it took longer than is
// now allowed, or lacked a program that has since been installed.
func (l *labCache) get(attempt engine.Attempt) (timedScene, bool) {
	if l == nil {
		return timedScene{}, false
	}
	key, err := l.key(attempt)
	if err != nil {
		return timedScene{}, false
	}
	e, ok := l.cache.read(key)
	ok = ok && (l.timeout == 0 || e.Took <= l.timeout) && !slices.ContainsFunc(e.Missing, installed)
	l.cache.count(ok)
	return e.timedScene, ok
}

// put stores a mark, unless a fault of the machine may have lowered it. It also skips
// one from another version of the tool than the key names, which happens when an
// install fails and an older release is used instead.
func (l *labCache) put(attempt engine.Attempt, replay engine.Replay, mark timedScene, toolVersion string) {
	if l == nil || toolVersion != l.toolVersion || !cacheable(attempt, replay, mark.Scene) {
		return
	}
	if key, err := l.key(attempt); err == nil {
		l.cache.write(cacheEntry{Key: key, Missing: missingPrograms(replay.Transcripts), timedScene: mark})
	}
}

// cacheable reports whether a replay ran to its end, and lost only points that
// the learner lost too. That cannot be known if the scene has changed, or if the
// attempt has no ID: it is then from a release that did not record what the learner saw.
func cacheable(attempt engine.Attempt, replay engine.Replay, scene Scene) bool {
	if replay.Diverged != "" || replay.Differs != nil {
		return false
	}
	return replay.Status.Points() == scene.Max || attempt.ID != "" && !scene.Changed
}

// notFound matches how bash and sh say that there is no such program.
var notFound = regexp.MustCompile(`(?m): (\w[\w.+-]*): (?:command )?not found$`)

func missingPrograms(transcripts map[string]string) []string {
	var names []string
	for _, transcript := range transcripts {
		for _, match := range notFound.FindAllStringSubmatch(transcript, -1) {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func digest(value any) (string, error) {
	sum := sha256.New()
	err := json.NewEncoder(sum).Encode(value)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func digestFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
