package kubernetes

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/statelabs/statelabs/engine/internal/backend"
)

const (
	infoAnnotation = "app.terraform.io/lock-info"
	// protobufMagic starts an object that is in protobuf, and not JSON.
	protobufMagic = "k8s\x00"
)

// The numbers of the protobuf fields that lead to an object's parts.
const (
	rawField                 = 2 // of the envelope
	metadataField, specField = 1, 2
	nameField, uidField      = 1, 5
	annotationsField         = 12
	keyField, valueField     = 1, 2
	holderField              = 1
)

// object has the few fields that labs reads from any Kubernetes object. Only a Lease has a holder.
type object struct {
	Metadata struct {
		Name, UID   string
		Annotations map[string]string
	}
	Spec struct {
		Holder *string `json:"holderIdentity"`
	}
}

func (o object) info() []byte { return []byte(o.Metadata.Annotations[infoAnnotation]) }

// parseObject reads what it can of a body, in JSON or protobuf. It leaves the API server to
// refuse a bad one.
func parseObject(body []byte) (o object) {
	envelope, isProtobuf := bytes.CutPrefix(body, []byte(protobufMagic))
	if !isProtobuf {
		_ = json.Unmarshal(body, &o)
		return o
	}
	metadata := first(envelope, rawField, metadataField)
	o.Metadata.Name, o.Metadata.UID = string(first(metadata, nameField)), string(first(metadata, uidField))
	o.Metadata.Annotations = map[string]string{}
	for _, f := range fields(metadata) {
		if f.number == annotationsField {
			o.Metadata.Annotations[string(first(f.value, keyField))] = string(first(f.value, valueField))
		}
	}
	if holder := first(envelope, rawField, specField, holderField); holder != nil {
		o.Spec.Holder = new(string(holder))
	}
	return o
}

// relabel is a front.Relabel.
func relabel(alias backend.Alias, r *http.Request, body []byte) ([]byte, bool) {
	if parseRequest(r).resource != leases {
		return nil, false
	}
	old := parseObject(body).info()
	info, changed := alias.Relabel(old)
	if !changed {
		return nil, false
	}
	if envelope, isProtobuf := bytes.CutPrefix(body, []byte(protobufMagic)); isProtobuf {
		return append([]byte(protobufMagic), replace(envelope, old, info, rawField, metadataField, annotationsField, valueField)...), true
	}
	from, _ := json.Marshal(string(old))
	to, _ := json.Marshal(string(info))
	return bytes.Replace(body, from, to, 1), true
}

// withoutVersion takes an object's version and date out of a patch from kubectl
// edit or apply. A replay saves the file as it was recorded, with the values of
// another cluster, and the server would refuse those.
func withoutVersion(r *http.Request, body []byte) (_ []byte, changed bool) {
	manager := r.URL.Query().Get("fieldManager")
	if r.Method != http.MethodPatch || manager != "kubectl-edit" && manager != "kubectl-client-side-apply" {
		return nil, false
	}
	var patch, metadata map[string]json.RawMessage
	if json.Unmarshal(body, &patch) != nil || json.Unmarshal(patch["metadata"], &metadata) != nil {
		return nil, false
	}
	delete(metadata, "resourceVersion")
	delete(metadata, "creationTimestamp")
	patch["metadata"], _ = json.Marshal(metadata)
	body, err := json.Marshal(patch)
	return body, err == nil
}

// field is one field of a protobuf message. whole is its encoded bytes, and value is set only
// for text or a nested message.
type field struct {
	number       uint64
	value, whole []byte
}

// The two wire types that Kubernetes uses.
const varint, delimited = 0, 2

// fields returns a message's fields, up to the first that cannot be read.
func fields(message []byte) (all []field) {
	for {
		key, keySize := binary.Uvarint(message)
		if keySize <= 0 {
			return all
		}
		n, size := binary.Uvarint(message[keySize:])
		f, end := field{number: key >> 3}, keySize+size
		switch {
		case size <= 0:
			return all
		case key&7 == delimited && n <= uint64(len(message)-end):
			f.value = message[end : end+int(n)]
		case key&7 != varint:
			return all
		}
		end += len(f.value)
		f.whole, message = message[:end], message[end:]
		all = append(all, f)
	}
}

// first follows field numbers into a message, and returns nil if one is missing.
func first(message []byte, path ...uint64) []byte {
	for _, number := range path {
		all := fields(message)
		i := slices.IndexFunc(all, func(f field) bool { return f.number == number })
		if i < 0 {
			return nil
		}
		message = all[i].value
	}
	return message
}

// replace returns a message with one value changed to another, wherever the field numbers lead to it.
func replace(message, from, to []byte, path ...uint64) (changed []byte) {
	if len(path) == 0 {
		if bytes.Equal(message, from) {
			return to
		}
		return message
	}
	for _, f := range fields(message) {
		if f.number != path[0] || f.value == nil {
			changed = append(changed, f.whole...)
			continue
		}
		value := replace(f.value, from, to, path[1:]...)
		changed = binary.AppendUvarint(binary.AppendUvarint(changed, f.number<<3|delimited), uint64(len(value)))
		changed = append(changed, value...)
	}
	return changed
}
