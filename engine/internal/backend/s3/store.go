package s3

import (
	"io"
	"maps"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// store is gofakes3's memory backend, except that a write replaces an object's
// metadata, as on S3. gofakes3 carries the old metadata over, so a state put
// back with curl would keep the checksum of the one that it replaced.
// It takes one request at a time.
type store struct{ *s3mem.Backend }

// PutObject implements gofakes3.Backend.
func (s store) PutObject(bucket, key string, meta map[string]string, body io.Reader, size int64, conditions *gofakes3.PutConditions) (gofakes3.PutObjectResult, error) {
	// The backend adds the old entries to the map that it is given, and keeps that map.
	kept := maps.Clone(meta)
	result, err := s.Backend.PutObject(bucket, key, kept, body, size, conditions)
	clear(kept)
	maps.Copy(kept, meta)
	return result, err
}

// CopyObject implements gofakes3.Backend, by way of PutObject above.
func (s store) CopyObject(fromBucket, fromKey, bucket, key string, meta map[string]string) (gofakes3.CopyObjectResult, error) {
	return gofakes3.CopyObject(s, fromBucket, fromKey, bucket, key, meta)
}
