package consul

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

const (
	lockSuffix = "/.lock"
	infoSuffix = "/.lockinfo"
	// maxChunks are as many of Terraform's 512 KB pieces as make the largest state.
	maxChunks = backend.MaxState / (512 << 10)
)

// keysOf returns the keys of a state, its lock and its Lock Info.
func keysOf(a backend.Address) (state, lock, info string) {
	state = a.Key
	if a.Workspace != "" {
		state += "-env:" + a.Workspace
	}
	base := strings.TrimRight(state, "/")
	return state, base + lockSuffix, base + infoSuffix
}

// state reads a state that may be compressed, or in pieces, or both. What cannot
// be put together is returned as it is stored.
func (a agent) state(ctx context.Context, key string) ([]byte, error) {
	stored, err := a.entry(ctx, key)
	if err != nil {
		return nil, err
	}
	data := stored.Value
	var index struct {
		Hash   string   `json:"current-hash"`
		Chunks []string `json:"chunks"`
	}
	if json.Unmarshal(data, &index) == nil && index.Hash != "" && len(index.Chunks) <= maxChunks {
		data = nil
		for _, name := range index.Chunks {
			// A learner can write any name in the index, so an error here does not mean that
			// the agent has failed.
			chunk, _ := a.entry(ctx, name)
			if chunk.Value == nil {
				return stored.Value, nil
			}
			data = append(data, chunk.Value...)
		}
	}
	if zipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if plain, err := io.ReadAll(io.LimitReader(zipped, backend.MaxState)); err == nil {
			return plain, nil
		}
	}
	return data, nil
}
