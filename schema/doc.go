// Package schema holds prr's data: recipes, configuration, subjects, findings
// and results. It has no behaviour beyond what those values know of themselves.
//
// # Struct tags
//
// Types that are read from YAML, a step kind's among them, describe their keys
// with tags. The same tags give the checks, the JSON Schema and the reference.
//
//	yaml:"max-chars"     the key
//	yaml:"to,required"   a key that must be present
//	yaml:",key"          in a slice written as a mapping, the entry's own key
//	yaml:",value"        beside ",key", the entry's whole value
//	yaml:",pos"          a Pos that receives the place of the mapping
//	default:"12000"      YAML to use when the key is absent
//	enum:"head,tail"     the only values allowed
//	min:"1" max:"100"    bounds of a number
//	doc:"..."            one sentence for editors and the reference
package schema
