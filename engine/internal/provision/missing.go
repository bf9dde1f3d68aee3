package provision

import (
	"context"
	"errors"
	"fmt"
)

// ErrNotInstalled is wrapped by the error for a download that WithoutInstalls prevented.
var ErrNotInstalled = errors.New("not installed yet")

type withoutInstalls struct{}

// WithoutInstalls returns a context under which nothing is downloaded. It is in the context
// because the need for a program can come up anywhere in a backend's start.
func WithoutInstalls(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutInstalls{}, true)
}

// MayInstall is asked before each download. It returns nil to allow it.
func MayInstall(ctx context.Context, what string) error {
	if ctx.Value(withoutInstalls{}) != nil {
		return fmt.Errorf("%s is %w", what, ErrNotInstalled)
	}
	return nil
}
