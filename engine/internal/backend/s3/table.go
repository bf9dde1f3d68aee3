package s3

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/statelabs/statelabs/engine/internal/backend/front"
	"github.com/statelabs/statelabs/engine/internal/server"
)

const (
	tableName = "locks"
	// dynamoAPI comes before an operation's name in X-Amz-Target.
	dynamoAPI = "DynamoDB_20120810."
)

// table is the DynamoDB table that holds the locks of states that use dynamodb_table.
type table struct {
	dynalite  *server.Server
	transport *http.Transport
}

type attribute struct{ S string }

// forward passes on a request whose sender has been checked. dynalite wants a
// signature and accepts any, so curl is spared making one.
func (t *table) forward(reply *front.Response, r *http.Request) {
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=labs, SignedHeaders=host, Signature=0")
	r.Header.Set("X-Amz-Date", "20200101T000000Z")
	r.Header.Set("Content-Type", "application/x-amz-json-1.0")
	front.Forward(t.transport, t.dynalite.Address, reply, r)
	var failure struct {
		Type string `json:"__type"`
	}
	if reply.Status >= 400 && json.Unmarshal(reply.Body.Bytes(), &failure) == nil {
		_, reply.Code, _ = strings.Cut(failure.Type, "#")
	}
}

// call runs a DynamoDB operation, and returns an error only if dynalite has failed. If the
// operation is refused, result is left unchanged.
func (t *table) call(ctx context.Context, operation, body string, result any) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://dynamodb/", strings.NewReader(body))
	if err != nil {
		return err
	}
	r.Header.Set("X-Amz-Target", dynamoAPI+operation)
	reply := &front.Response{Fields: http.Header{}}
	if t.forward(reply, r); reply.Status == http.StatusBadGateway {
		return fmt.Errorf("the lab's dynalite has stopped: %w", cmp.Or(t.dynalite.Err(), fmt.Errorf("%s", bytes.TrimSpace(reply.Body.Bytes()))))
	}
	if reply.Status == http.StatusOK && result != nil {
		return json.Unmarshal(reply.Body.Bytes(), result)
	}
	return nil
}

// empty leaves a table with no items. It keeps the table itself, since dynalite
// makes and drops one only some time after it has answered.
func (t *table) empty(ctx context.Context) error {
	create := fmt.Sprintf(`{"TableName":%q,"BillingMode":"PAY_PER_REQUEST","KeySchema":[{"AttributeName":"LockID","KeyType":"HASH"}],
		"AttributeDefinitions":[{"AttributeName":"LockID","AttributeType":"S"}]}`, tableName)
	if err := t.call(ctx, "CreateTable", create, nil); err != nil {
		return err
	}
	for {
		var scan struct {
			Items []json.RawMessage
			// Count is missing until the table is ready.
			Count *int
		}
		if err := t.call(ctx, "Scan", fmt.Sprintf(`{"TableName":%q,"ProjectionExpression":"LockID"}`, tableName), &scan); err != nil {
			return err
		}
		if scan.Count != nil && *scan.Count == 0 {
			return nil
		}
		for _, key := range scan.Items {
			if err := t.call(ctx, "DeleteItem", fmt.Sprintf(`{"TableName":%q,"Key":%s}`, tableName, key), nil); err != nil {
				return err
			}
		}
	}
}

// lock returns the Lock Info of the item for an object's key, if there is one.
func (t *table) lock(ctx context.Context, key string) (info []byte, locked bool, err error) {
	var found struct {
		Item *struct{ Info attribute }
	}
	query := fmt.Sprintf(`{"TableName":%q,"ConsistentRead":true,"Key":{"LockID":{"S":%q}}}`, tableName, bucket+"/"+key)
	if err := t.call(ctx, "GetItem", query, &found); err != nil || found.Item == nil {
		return nil, false, err
	}
	return []byte(found.Item.Info.S), true, nil
}

// interpret fills in the call for a DynamoDB operation. It refuses changes to a whole table,
// which would outlast the scene.
func (t *table) interpret(call *front.Call, operation string, body []byte) {
	var request struct{ Key, Item struct{ LockID attribute } }
	_ = json.Unmarshal(body, &request)
	call.Summary = strings.TrimSpace("DynamoDB " + operation + " " + cmp.Or(request.Key.LockID.S, request.Item.LockID.S))
	call.Serve = t.forward
	switch operation {
	case "GetItem", "Scan", "Query", "ListTables", "DescribeTable":
		call.ReadOnly = true
	case "PutItem", "UpdateItem", "DeleteItem":
	default:
		call.ReadOnly, call.Serve = true, dynamoRefusal(http.StatusBadRequest, "AccessDeniedException", "This lab allows only reading and writing items.")
	}
}

func dynamoRefusal(status int, code, message string) func(*front.Response, *http.Request) {
	return func(reply *front.Response, _ *http.Request) {
		reply.Status, reply.Code = status, code
		reply.Header().Set("Content-Type", "application/x-amz-json-1.0")
		fmt.Fprintf(reply, `{"__type":"com.amazonaws.dynamodb.v20120810#%s","message":%q}`, code, message)
	}
}
