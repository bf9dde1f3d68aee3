// Package progress keeps what a learner has done, in one file for each lab,
// backend and tool.
package progress

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"sync"

	"github.com/statelabs/statelabs/engine"
	"github.com/statelabs/statelabs/labs"
)

// Store is the progress in one lab on one target. It is safe for concurrent
// use, and other processes may have the same one open.
type Store struct {
	file file
	// lab is the whole lab on the store's target. It is nil unless the store came from Open.
	lab      *labs.Lab
	readOnly bool

	// writing is held while waiting for the disk, and mu never is, so that a
	// slow save does not hold up the screen.
	writing sync.Mutex
	mu      sync.Mutex
	saved   record
	notice  string
}

// Open reads the saved progress and checks that more can be saved. It sets a
// damaged file aside, and refuses a newer one with ErrNewer.
func (c Course) Open(lab *labs.Lab, t labs.Target) (*Store, error) {
	folder, err := Folder()
	if err != nil {
		return nil, err
	}
	return open(c.file(folder, lab, t), lab)
}

// OpenIn is Open for a hosted learner, whose progress is in a folder of the class's.
func OpenIn(folder string, lab *labs.Lab, t labs.Target) (*Store, error) {
	return open(NoCourse.file(folder, lab, t), lab)
}

func open(f file, lab *labs.Lab) (*Store, error) {
	s := &Store{file: f, lab: lab.For(f.target)}
	err := s.locked(func(saved *record) error {
		if err := f.writable(); err != nil {
			return err
		}
		if earlier, found := f.carriedOver(s.lab); found {
			*saved = earlier
			return f.write(earlier)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// All returns a read-only store for each target with saved progress, in the
// lab's order. It changes nothing on disk: a file that cannot be used gives an
// empty store with a Notice.
func (c Course) All(lab *labs.Lab) ([]*Store, error) {
	folder, err := Folder()
	if err != nil {
		return nil, err
	}
	var stores []*Store
	for _, t := range lab.Targets() {
		if s, exists := readStore(c.file(folder, lab, t), lab); exists {
			stores = append(stores, s)
		}
	}
	return stores, nil
}

// ReadIn returns a hosted learner's store, read-only as in All, and whether anything is saved.
func ReadIn(folder string, lab *labs.Lab, t labs.Target) (_ *Store, exists bool) {
	return readStore(NoCourse.file(folder, lab, t), lab)
}

func readStore(f file, lab *labs.Lab) (_ *Store, exists bool) {
	s := &Store{file: f, readOnly: true}
	var err error
	if s.saved, err = s.file.read(); errors.Is(err, fs.ErrNotExist) {
		if f.inCourse {
			s.saved, exists = f.carriedOver(lab.For(f.target))
		}
		return s, exists
	} else if err != nil {
		s.notice = err.Error()
	}
	return s, true
}

// Path returns the file that OpenIn and ReadIn use.
func Path(folder string, lab *labs.Lab, t labs.Target) string {
	return NoCourse.file(folder, lab, t).path
}

// Target returns the backend and tool that the progress was made on.
func (s *Store) Target() labs.Target { return s.file.target }

// Notice says what the learner should know about the file, or is empty.
func (s *Store) Notice() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.notice
}

// Scene returns what is saved for a scene, as of this store's last write.
func (s *Store) Scene(id string) (Scene, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	scene, ok := s.saved.Scenes[id]
	return scene, ok
}

// Sitting says which scenes the learner plays.
func (s *Store) Sitting() labs.Sitting {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saved.Sitting
}

// Seen names the scenes that the learner has met. A lab that draws remembers them past a restart.
func (s *Store) Seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saved.seen()
}

// Lab returns the lab as the learner plays it: on their target, in their sitting.
func (s *Store) Lab(lab *labs.Lab) *labs.Lab { return lab.For(s.Target()).In(s.Sitting()) }

// Sit records which scenes the learner plays from now on.
func (s *Store) Sit(sitting labs.Sitting) error {
	return s.locked(func(saved *record) error {
		if reflect.DeepEqual(saved.Sitting, sitting) {
			return nil
		}
		saved.Sitting = sitting
		return s.file.write(*saved)
	})
}

// Card returns a copy of the progress in the scenes that the learner plays.
func (s *Store) Card(lab *labs.Lab) *Card { return s.CardIn(s.Lab(lab)) }

// CardIn is Card for the scenes of a lab just as it is given.
func (s *Store) CardIn(lab *labs.Lab) *Card {
	card := NewCard(lab)
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(card.scenes, s.saved.Scenes)
	return card
}

// Save takes in an attempt, as Card.Note does.
func (s *Store) Save(attempt engine.Attempt, status engine.Status) error {
	return s.change(attempt.Scene, func(sitting *labs.Sitting, saved *Scene) {
		// A draw keeps the list that it was made from.
		if s.lab.Draw == 0 {
			sitting.Offered = s.lab.SceneIDs()
		}
		*saved = saved.with(s.lab, attempt, status)
	})
}

// Illustrate keeps exhibits, as Card.Illustrate does.
func (s *Store) Illustrate(attempt engine.Attempt, e Exhibits) error {
	return s.change(attempt.Scene, func(_ *labs.Sitting, saved *Scene) { *saved = saved.illustrated(attempt, e) })
}

// Skip marks a scene as passed over.
func (s *Store) Skip(sceneID string) error {
	return s.change(sceneID, func(_ *labs.Sitting, saved *Scene) { saved.Skipped = true })
}

// Restart forgets every scene. Notice then names the old file's backup.
func (s *Store) Restart() error {
	return s.locked(func(saved *record) error {
		if len(saved.Scenes) == 0 {
			return nil
		}
		backup, err := s.file.setAside("backup")
		if err != nil {
			return err
		}
		s.note("Your earlier progress is kept in " + backup + ".")
		seen := saved.seen()
		*saved = record{}
		if s.lab.Draw > 0 {
			saved.Seen = seen
		} else if !s.file.inCourse {
			return nil
		}
		// A course's lab needs the empty file, or other work would be carried over to it.
		return s.file.write(*saved)
	})
}

func (s *Store) note(notice string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notice = notice
}

func (s *Store) change(sceneID string, edit func(*labs.Sitting, *Scene)) error {
	return s.locked(func(saved *record) error {
		scene := saved.Scenes[sceneID]
		edit(&saved.Sitting, &scene)
		saved.Scenes[sceneID] = scene
		return s.file.write(*saved)
	})
}

// locked calls do with what is on disk now, under the file lock, and remembers
// it as do left it.
func (s *Store) locked(do func(*record) error) error {
	if s.readOnly {
		return errors.New("this progress was opened only for reading")
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	unlock, err := s.file.lock()
	if err != nil {
		return err
	}
	defer unlock()

	saved, err := s.file.read()
	if errors.Is(err, errDamaged) {
		var kept string
		if kept, err = s.file.setAside("damaged"); err == nil {
			s.note(fmt.Sprintf("The progress file was damaged, so it was set aside as %s.", kept))
			// What this run already knows is still good.
			saved.Sitting = s.saved.Sitting
			maps.Copy(saved.Scenes, s.saved.Scenes)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := do(&saved); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved = saved
	return nil
}
