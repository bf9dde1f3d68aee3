package provision

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// tarOverhead is ample for a bundle's headers and padding.
const tarOverhead = 64<<10 + maxBundled<<11

// Unpack installs a bundle's programs in the cache, and uses no network. None
// is usable until the whole file has been checked. A version that the cache
// already has is kept, since a lab may be running it.
func Unpack(ctx context.Context, path string, progress func(Progress)) ([]Tool, error) {
	tools, err := unpack(ctx, path, thisPlatform, progress)
	switch {
	case err == nil:
		return tools, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !errors.Is(err, ErrBadBundle) && outOfSpace(err):
		return nil, fmt.Errorf("no room to unpack the bundle: %w; leave %d MB free there, or set XDG_CACHE_HOME to another folder", err, spaceNeededMB)
	}
	return nil, err
}

// staged is a program on its way into the cache.
type staged struct {
	finder
	slot slot
	// prefix is empty if the cache has the program already.
	prefix string
}

func unpack(ctx context.Context, path string, here platform, progress func(Progress)) ([]Tool, error) {
	file, err := openBundle(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bundle, err := readBundle(file, here)
	if err != nil {
		return nil, err
	}

	var all []staged
	for i, p := range bundle.products {
		s := staged{finder: finder{product: p, progress: progress}}
		if s.slot, err = slotFor(p); err != nil {
			return nil, err
		}
		lock, err := s.slot.lock(ctx, func() { s.say("Waiting for another labs to install %s", p) })
		if err != nil {
			return nil, err
		}
		defer lock.Close()
		defer s.slot.sweep()
		s.slot.sweep()
		if _, ok := s.slot.installed(); !ok {
			s.prefix = s.slot.newPrefix()
		}
		if err := s.receive(ctx, bundle, bundle.manifest.Programs[i]); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	if err := bundle.finish(); err != nil {
		return nil, err
	}
	for _, s := range all {
		if s.prefix == "" {
			continue
		}
		if err := s.checkInstall(ctx, s.slot, s.prefix); err != nil {
			return nil, fmt.Errorf("%s from the bundle: %w", s.product, err)
		}
	}
	var tools []Tool
	for _, s := range all {
		tool, err := s.keep()
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

// receive checks the bundle's next file, and writes it to the prefix.
func (s staged) receive(ctx context.Context, bundle *bundleReader, b bundled) error {
	if s.prefix == "" {
		return bundle.copyNext(ctx, io.Discard, b, s.percentReporter("Checking "+s.product.String(), b.Size))
	}
	path := filepath.Join(s.prefix, s.slot.program)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return s.slot.unwritable(err)
	}
	program, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return s.slot.unwritable(err)
	}
	err = bundle.copyNext(ctx, program, b, s.percentReporter("Unpacking "+s.product.String(), b.Size))
	return errors.Join(err, program.Close())
}

func (s staged) keep() (Tool, error) {
	p := s.product
	if s.prefix == "" {
		s.say("%s is already installed", p)
	} else if err := s.slot.publish(s.prefix); err != nil {
		return Tool{}, s.slot.unwritable(err)
	}
	if usual, err := productNamed(p.name); err == nil && usual.pinned != p.pinned {
		s.say("This labs looks for %s. To use %s, add --tool-version %s to its commands.", usual, p, p.pinned)
	}
	path, _ := s.slot.installed()
	return p.pinnedAt(path), nil
}

func openBundle(path string) (*os.File, error) {
	// Without O_NONBLOCK, opening a pipe would wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; name the file that labs bundle wrote", ErrBadBundle, errors.Unwrap(err))
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%w: it is not an ordinary file; name the file that labs bundle wrote", ErrBadBundle)
	case info.Size() > maxBundleSize:
		err = fmt.Errorf("%w: it is over the limit of %d GB; name the file that labs bundle wrote", ErrBadBundle, maxBundleSize>>30)
	default:
		return file, nil
	}
	file.Close()
	return nil, err
}

// bundleReader accepts only the files that the manifest announces, and never
// decompresses much more than their sizes.
type bundleReader struct {
	manifest manifest
	products []product
	stream   *io.LimitedReader
	archive  *tar.Reader
}

func readBundle(file io.Reader, here platform) (*bundleReader, error) {
	other := fmt.Errorf("%w: it does not start as a bundle does; name the file that labs bundle wrote, without unpacking it", ErrBadBundle)
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, other
	}
	r := &bundleReader{stream: &io.LimitedReader{R: unzipped, N: maxManifestSize + tarOverhead}}
	r.archive = tar.NewReader(r.stream)
	entry, err := r.archive.Next()
	switch {
	case err != nil && !errors.Is(err, tar.ErrHeader) && !errors.Is(err, io.EOF):
		return nil, damaged("%w", err)
	case err != nil || entry.Name != manifestName || entry.Typeflag != tar.TypeReg:
		return nil, other
	case entry.Size > maxManifestSize:
		return nil, damaged("its manifest is over the limit of %d KB", maxManifestSize>>10)
	}
	data, err := io.ReadAll(r.archive)
	if err != nil {
		return nil, damaged("%w", err)
	}
	if r.manifest, r.products, err = parseManifest(data, here); err != nil {
		return nil, err
	}
	for _, b := range r.manifest.Programs {
		r.stream.N += b.Size
	}
	return r, nil
}

func (r *bundleReader) copyNext(ctx context.Context, w io.Writer, b bundled, count func(int64)) error {
	entry, err := r.archive.Next()
	switch {
	case errors.Is(err, io.EOF):
		return damaged("%s is missing", b.Name)
	case err != nil:
		return damaged("%w", err)
	case entry.Name != b.Name:
		return damaged("it holds %.40q in place of %s", entry.Name, b.Name)
	case entry.Typeflag != tar.TypeReg:
		return damaged("%s is not an ordinary file", b.Name)
	case entry.Size != b.Size:
		return damaged("%s has %d bytes, not %d", b.Name, entry.Size, b.Size)
	}
	hash, source := sha256.New(), &countedReader{ctx: ctx, r: r.archive, count: count}
	_, err = io.Copy(io.MultiWriter(w, hash), source)
	switch {
	case source.failed != nil:
		return damaged("reading %s: %w", b.Name, source.failed)
	case err == nil && hex.EncodeToString(hash.Sum(nil)) != b.SHA256:
		return damaged("%s does not match its checksum", b.Name)
	}
	return err
}

// finish reads to the end, where gzip keeps a checksum that covers the manifest.
func (r *bundleReader) finish() error {
	if entry, err := r.archive.Next(); err == nil {
		return damaged("it also holds %.40q", entry.Name)
	} else if !errors.Is(err, io.EOF) {
		return damaged("%w", err)
	}
	if _, err := io.Copy(io.Discard, r.stream); err != nil {
		return damaged("%w", err)
	}
	if r.stream.N == 0 {
		return damaged("it goes on after its last file")
	}
	return nil
}
