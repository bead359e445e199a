package providers

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// pieced is a JSON object whose strings arrive in pieces. Members that prr does not know are kept.
type pieced struct {
	members map[string]json.RawMessage
	growing map[string]*strings.Builder
}

func newPieced(start gjson.Result) *pieced {
	p := &pieced{members: map[string]json.RawMessage{}, growing: map[string]*strings.Builder{}}
	for key, value := range start.Map() {
		p.set(key, value.Raw)
	}
	return p
}

func (p *pieced) set(key, raw string) { p.members[key] = json.RawMessage(raw) }

func (p *pieced) get(key string) gjson.Result {
	if text, ok := p.growing[key]; ok {
		return gjson.Result{Type: gjson.String, Str: text.String()}
	}
	return gjson.ParseBytes(p.members[key])
}

func (p *pieced) extend(key, piece string) {
	if p.growing[key] == nil {
		piece = p.get(key).Str + piece
		p.growing[key] = &strings.Builder{}
	}
	p.growing[key].WriteString(piece)
}

func (p *pieced) MarshalJSON() ([]byte, error) {
	for key, text := range p.growing {
		p.members[key], _ = json.Marshal(text.String()) // a string always encodes
	}
	return json.Marshal(p.members)
}
