package providers

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"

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
	switch start := startOf(in); {
	case start == "" || start[0] == '{' || start[0] == '[':
		err = readObjects(in, each)
	case slices.Contains([]string{"", "data", "event", "id", "retry", "error"}, strings.Split(start, ":")[0]):
		o.streamed = true
		err = readEventStream(in, each)
	default:
		err = errors.New("it is not JSON: " + start)
	}
	if errors.Is(err, errEnd) {
		return true, nil
	}
	return false, err
}

// startOf passes over white space and a byte order mark, and returns what has arrived without reading it.
func startOf(in *bufio.Reader) string {
	for {
		first, _, err := in.ReadRune()
		if err != nil {
			return "" // the next read meets the error again
		}
		if !unicode.IsSpace(first) && first != '\ufeff' {
			break
		}
	}
	_ = in.UnreadRune() // it has just been read
	start, _ := in.Peek(max(in.Buffered(), len("event:")))
	return string(start)
}

func readEventStream(in io.Reader, each func(gjson.Result) error) error {
	// Some local servers fail with a field named error, which a decoder must ignore, and then end as usual.
	var failure error
	in = io.TeeReader(io.MultiReader(in, strings.NewReader("\n\n")), &lineWriter{each: func(line string) { // the last event may lack its blank line
		if cause, failed := strings.CutPrefix(line, "error:"); failed {
			failure = bodyFailure(0, strings.TrimSpace(cause))
		}
	}})
	stream := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(in)})
	for stream.Next() && failure == nil {
		data, done := bytes.CutSuffix(bytes.TrimSpace(stream.Event().Data), []byte("[DONE]"))
		switch stream.Event().Type {
		case "ping":
			continue // its data need not be JSON
		case "error":
			return bodyFailure(0, string(data))
		}
		if err := readObjects(bytes.NewReader(data), each); err != nil {
			return err
		}
		if done {
			return errEnd
		}
	}
	return cmp.Or(failure, stream.Err())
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
