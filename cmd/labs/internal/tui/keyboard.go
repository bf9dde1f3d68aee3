package tui

import (
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// withKeyboard wraps the model, to tell the reader after each update whether it may delay Esc.
type withKeyboard struct {
	*model
	reader *pasteReader
}

func (w withKeyboard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := w.model.Update(msg)
	w.reader.holdEsc.Store(w.escWouldSpoilPaste())
	return w, cmd
}

// escWouldSpoilPaste reports whether a lone Esc should wait, in case it is the
// first byte of a paste. Elsewhere, as in a menu or an editor, Esc must act at once.
func (m *model) escWouldSpoilPaste() bool {
	switch {
	case m.scene == nil || m.page != nil || m.menu != nil || m.confirm != nil:
		return false
	case m.focus == paneLesson:
		return m.typing()
	}
	t := m.scene.terminals[m.focus]
	return t.Scrolled() == 0 && !t.FullScreen()
}

// normalizeLayout decides what a key stands for when the terminal also gives its place
// on a US keyboard. An ASCII key keeps its own character, wherever Dvorak or AZERTY
// puts it. With Ctrl, any other key goes by its place: Cyrillic Ctrl-С is Ctrl-C.
func normalizeLayout(key tea.KeyPressMsg) tea.KeyPressMsg {
	if key.BaseCode == 0 {
		return key
	}
	// Bubble Tea overwrites the shifted character with the US one.
	key.ShiftedCode = 0
	switch {
	case key.Code <= unicode.MaxASCII:
		key.BaseCode = 0
	case key.Mod.Contains(tea.ModCtrl) && unicode.IsPrint(key.Code):
		key.Code, key.BaseCode = key.BaseCode, 0
	}
	return key
}
