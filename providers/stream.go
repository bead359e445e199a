package providers

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

// errEnd is how a reader of events says that the reply is complete.
var errEnd = errors.New("the reply is complete")

// readEvents passes each JSON object of a response to each, and closes it. It takes server-sent events,
// lines of JSON and a single object alike, because servers send any of them whatever was asked for and
// whatever their Content-Type says. It reports whether the end was announced, by [DONE] or by errEnd.
func (o *outgoing) readEvents(body io.ReadCloser, each func(gjson.Result) error) (announced bool, err error) {
	defer body.Close()
	in := bufio.NewReader(watchedReader{body, o.heard})
	if o.streamed = isEventStream(in); o.streamed {
		err = readEventStream(in, each)
	} else {
		err = readObjects(in, each)
	}
	if errors.Is(err, errEnd) {
		return true, nil
	}
	return false, err
}

func isEventStream(in *bufio.Reader) bool {
	for {
		first, err := in.Peek(1)
		if err != nil {
			return false // the next read meets the error again
		}
		if len(bytes.TrimSpace(first)) > 0 {
			return bytes.ContainsAny(first, "deir:") // data, event, id, retry or a comment
		}
		_, _ = in.Discard(1) // it is in the buffer
	}
}

func readEventStream(in io.Reader, each func(gjson.Result) error) error {
	// The last event counts even without the blank line that should end it.
	stream := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(in, strings.NewReader("\n\n")))})
	for stream.Next() {
		data, done := bytes.CutSuffix(bytes.TrimSpace(stream.Event().Data), []byte("[DONE]"))
		if stream.Event().Type == "ping" {
			continue // its data need not be JSON
		}
		if err := readObjects(bytes.NewReader(data), each); err != nil {
			return err
		}
		if done {
			return errEnd
		}
	}
	return stream.Err()
}

func readObjects(in io.Reader, each func(gjson.Result) error) error {
	for values := json.NewDecoder(in); ; {
		var value json.RawMessage
		if err := values.Decode(&value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		event := gjson.ParseBytes(value)
		if failure := errorIn(event); failure != nil && !event.IsObject() {
			return failure
		} else if !event.IsObject() {
			return errors.New("it is not a JSON object")
		}
		if err := each(event); err != nil {
			return err
		}
	}
}

// watchedReader reports each read that brings bytes.
type watchedReader struct {
	io.Reader
	heard func()
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.heard()
	}
	return n, err
}
