package gcs

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"hash/crc32"
	"net/http"
	"strconv"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend"
	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/backend/objects"
)

// resource is an object as the JSON API describes it.
type resource struct {
	Name       string `json:"name"`
	Bucket     string `json:"bucket"`
	Generation string `json:"generation"`
	Size       string `json:"size"`
	MD5        string `json:"md5Hash"`
	CRC32C     string `json:"crc32c"`
	Updated    string `json:"updated"`
}

func describe(o objects.Object) resource {
	crc := binary.BigEndian.AppendUint32(nil, crc32.Checksum(o.Data, crc32.MakeTable(crc32.Castagnoli)))
	return resource{
		Name: o.Name, Bucket: bucket, Generation: generation(o), Size: strconv.Itoa(len(o.Data)),
		MD5: objects.MD5(o.Data), CRC32C: base64.StdEncoding.EncodeToString(crc), Updated: o.Written().Format("2006-01-02T15:04:05.000Z"),
	}
}

func (p *project) list(reply *front.Response, r *http.Request) {
	found, folders := p.objects.List(r.URL.Query().Get("prefix"), r.URL.Query().Get("delimiter"))
	listing := struct {
		Kind     string     `json:"kind"`
		Prefixes []string   `json:"prefixes,omitempty"`
		Items    []resource `json:"items,omitempty"`
	}{Kind: "storage#objects", Prefixes: folders}
	for _, o := range found {
		listing.Items = append(listing.Items, describe(o))
	}
	objects.WriteJSON(reply, listing)
}

func (p *project) get(q request) objects.Handler {
	return func(reply *front.Response, r *http.Request) {
		switch o := p.objects.Get(q.name); {
		case !o.Exists():
			q.fail(objects.ErrNotFound)(reply, r)
		case !condition(r)(o):
			q.fail(objects.ErrCondition)(reply, r)
		case q.wantsData(r):
			setHeaders(reply, o)
			reply.Header().Set("Content-Length", strconv.Itoa(len(o.Data)))
			reply.Body.Write(o.Data)
		default:
			objects.WriteJSON(reply, describe(o))
		}
	}
}

func setHeaders(reply *front.Response, o objects.Object) {
	d := describe(o)
	reply.Header().Set("X-Goog-Generation", d.Generation)
	reply.Header().Set("Last-Modified", o.Written().Format(http.TimeFormat))
	reply.Header()["X-Goog-Hash"] = []string{"crc32c=" + d.CRC32C, "md5=" + d.MD5}
}

func (p *project) put(q request, by backend.Caller) objects.Handler {
	return func(reply *front.Response, r *http.Request) {
		data, isLock := q.data, strings.HasSuffix(q.name, lockSuffix)
		if isLock {
			if relabelled, changed := p.site.AliasOf(by).Relabel(data); changed {
				data = relabelled
			}
		}
		o, err := p.objects.Put(q.name, data, condition(r))
		if err != nil {
			q.fail(err)(reply, r)
			return
		}
		p.site.Mint(generation(o))
		// No other reference covers the UUID inside a lock, but curl shows it, and a learner may paste it.
		if isLock && by.Command != "" {
			p.site.Mint(backend.ParseInfo(data).ID)
		}
		if q.xml {
			setHeaders(reply, o)
		} else {
			objects.WriteJSON(reply, describe(o))
		}
	}
}

func (p *project) delete(q request) objects.Handler {
	return func(reply *front.Response, r *http.Request) {
		reply.Status = http.StatusNoContent
		if err := p.objects.Delete(q.name, condition(r)); err != nil {
			q.fail(err)(reply, r)
		}
	}
}

// fail answers with one of the bucket's errors.
func (q request) fail(err error) objects.Handler {
	if errors.Is(err, objects.ErrNotFound) {
		return q.refusal(http.StatusNotFound, q.code("notFound", "NoSuchKey"), "No such object: "+bucket+"/"+q.name)
	}
	return q.refusal(http.StatusPreconditionFailed, q.code("conditionNotMet", "PreconditionFailed"), "At least one of the pre-conditions you specified did not hold.")
}

// code picks the name that the request's API has for an error.
func (q request) code(inJSON, inXML string) string {
	if q.xml {
		return inXML
	}
	return inJSON
}

// The bodies of errors.
type (
	xmlError struct {
		XMLName       xml.Name `xml:"Error"`
		Code, Message string
	}
	jsonError struct {
		Error struct {
			Code    int         `json:"code"`
			Message string      `json:"message"`
			Errors  []jsonCause `json:"errors"`
		} `json:"error"`
	}
	jsonCause struct {
		Message string `json:"message"`
		Domain  string `json:"domain"`
		Reason  string `json:"reason"`
	}
)

// refusal makes an error in the form of the request's API.
func (q request) refusal(status int, code, message string) objects.Handler {
	return func(reply *front.Response, _ *http.Request) {
		reply.Status, reply.Code = status, code
		if q.xml {
			reply.Header().Set("Content-Type", "application/xml")
			_ = xml.NewEncoder(reply).Encode(xmlError{Code: code, Message: message})
			reply.Body.WriteByte('\n')
			return
		}
		var body jsonError
		body.Error.Code, body.Error.Message, body.Error.Errors = status, message, []jsonCause{{message, "global", code}}
		objects.WriteJSON(reply, body)
	}
}
