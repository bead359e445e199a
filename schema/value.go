package schema

// Expr is an expression of any type. Its Source is empty if the key was absent.
type Expr struct {
	Source string
	Pos    Pos
}

// Cond is a condition or a switch: true, false, or an expression that gives one.
type Cond Expr

// Int is a whole number, or an expression that gives one.
type Int Expr

// Text is a template, written in place or as {file: PATH}. With "literal: true" beside the path, it prints the file as it is.
type Text Expr

// Argument is a value for one input of a used recipe.
type Argument struct {
	Name  Name  `yaml:",key"`
	Value Given `yaml:",value"`
}

// Given is a list of texts if Items is not nil. Otherwise it is a text or an expression: the input's type says which.
type Given struct {
	Text  Text
	Items []Text
}

// Name is a word as it was written, with its place.
type Name struct {
	Value string
	Pos   Pos
}

// Names is one name or a list of them.
type Names []Name

// Strings returns the names without their places.
func (ns Names) Strings() []string {
	values := make([]string, len(ns))
	for i, n := range ns {
		values[i] = n.Value
	}
	return values
}

// Field declares a typed value: a recipe's input, or a field of a model's reply.
type Field struct {
	Name        Name     `yaml:",key"`
	Type        Kind     `yaml:"type" enum:"string,int,number,bool,list" default:"string" doc:"The kind of value; a list holds strings."`
	Enum        []string `yaml:"enum" doc:"The only values allowed."`
	Pattern     Name     `yaml:"pattern" doc:"A regular expression that a string, or each item of a list, must match."`
	Min         *float64 `yaml:"min" doc:"The least number, or the fewest characters or items."`
	Max         *float64 `yaml:"max" doc:"The greatest number, or the most characters or items."`
	Default     any      `yaml:"default" doc:"The value when none is given. A field with no default is required."`
	Title       string   `yaml:"title" doc:"Its heading in a report."`
	Description string   `yaml:"description" doc:"What it means, for the person or the model that fills it in."`
}
