package provision

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	hashicorp "github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
)

const (
	// releaseLimit turns off hc-install's own limit of 30 s. A download is ended by a stall,
	// not by its length.
	releaseLimit = 24 * time.Hour
	// archiveNote is a link in a prefix to hc-install's temporary archive, so that the archive
	// can be deleted after an install is killed.
	archiveNote = "archive"
)

// fromTerraformRelease installs Terraform's signed release.
func (f finder) fromTerraformRelease(ctx context.Context, prefix string) error {
	return f.fromHashiCorp(ctx, hashicorp.Terraform, prefix)
}

// fromHashiCorp installs the release whose checksums the publisher signed.
func (f finder) fromHashiCorp(ctx context.Context, published hashicorp.Product, prefix string) error {
	bin := filepath.Join(prefix, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	transport := f.newWatchedTransport(cancel)
	defer transport.close()
	events := &installLog{prefix: prefix}
	defer events.close()
	client := &http.Client{Transport: transport}
	if f.platform != "" && f.platform != thisPlatform {
		client.Transport = relabelling{transport, f.platform}
	}

	release := &releases.ExactVersion{
		Product:          published,
		Version:          version.Must(version.NewVersion(f.product.pinned)),
		InstallDir:       bin,
		LicenseDir:       prefix,
		Timeout:          releaseLimit,
		ApiBaseURL:       f.settings.mirror,
		ArmoredPublicKey: f.settings.signingKey,
		HTTPClient:       client,
	}
	release.SetLogger(log.New(events, "", 0))
	_, err := release.Install(ctx)

	var request *url.Error
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case events.failure != nil:
		return events.failure
	case events.verified && events.archive != nil:
		return finishUnpacking(events.archive, filepath.Join(bin, f.product.name))
	case errors.As(err, &request):
		return request.Err
	case err != nil:
		return fmt.Errorf("%.300s", err.Error()) // it may quote a whole web page
	}
	return errors.New("the archive's checksum was not verified")
}

// finishUnpacking makes sure that the whole program came out of the verified
// archive. hc-install reports success when a full disk cuts the file short, and
// does not log why; writing it again gives either the program or the cause.
func finishUnpacking(archive *os.File, path string) error {
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	contents, err := zip.NewReader(archive, info.Size())
	if err != nil {
		return fmt.Errorf("reading the archive: %w", err)
	}
	entry, err := contents.Open(filepath.Base(path))
	if err != nil {
		return fmt.Errorf("reading the archive: %w", err)
	}
	defer entry.Close()
	want, err := entry.Stat()
	if err != nil {
		return err
	}
	if got, err := os.Stat(path); err != nil || got.Size() != want.Size() {
		program, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(program, entry)
		if err := errors.Join(err, program.Close()); err != nil {
			return fmt.Errorf("unpacking the archive: %w", err)
		}
	}
	return os.Chmod(path, 0o755)
}

// installLog follows hc-install's log. Its deferred clean-up overwrites every
// error from the archive's download onwards, so only the log has the outcome.
type installLog struct {
	prefix   string
	archive  *os.File // held open, to be read after hc-install deletes it
	verified bool
	failure  error
}

func (l *installLog) Write(p []byte) (int, error) {
	line := strings.TrimSuffix(string(p), "\n")
	switch {
	case strings.HasPrefix(line, "copying "):
		_, path, _ := strings.Cut(line, " bytes) to ")
		l.archive, l.failure = os.Open(path)
		if abs, err := filepath.Abs(path); err == nil {
			// If the link cannot be made, the worst result is a stray temporary file.
			_ = os.Symlink(abs, filepath.Join(l.prefix, archiveNote))
		}
	case strings.HasPrefix(line, "failed to calculate hash"):
		_, cause, _ := strings.Cut(line, `": `)
		l.failure = fmt.Errorf("the download was cut off: %s", cause)
	case strings.HasPrefix(line, "checksum does not match"):
		l.failure = fmt.Errorf("the download is corrupt or was altered: %s", line)
	case strings.HasPrefix(line, "checksum matches"):
		l.verified = true
	}
	return len(p), nil
}

func (l *installLog) close() {
	if l.archive != nil {
		l.archive.Close()
	}
	_ = os.Remove(filepath.Join(l.prefix, archiveNote))
}

// removeNotedArchive deletes the partial archive that a killed install left in
// the temporary folder.
func removeNotedArchive(prefix string) {
	path, err := os.Readlink(filepath.Join(prefix, archiveNote))
	if err == nil && strings.Contains(filepath.Base(path), ".zip") {
		_ = os.Remove(path)
	}
}
