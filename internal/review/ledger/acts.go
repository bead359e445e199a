package ledger

import "example.com/prr/schema"

// Act is one thing that a step did to findings: it raised one, or a role took a stance on some.
type Act struct {
	Step string
	IDs  []string
	// Remark is nil where the finding was raised.
	Remark *schema.Remark
}

// Acts returns every act, in order.
func (l *Log) Acts() []Act {
	var acts []Act
	for _, e := range l.entries {
		switch e.kind {
		case raised:
			acts = append(acts, Act{Step: e.step, IDs: e.ids})
		case said:
			acts = append(acts, Act{Step: e.step, IDs: e.ids, Remark: new(e.remark)})
		}
	}
	return acts
}
