package schema

import "time"

// Recipe is a review policy as loaded: extends is resolved and every {file:} is read.
type Recipe struct {
	Pos         Pos           `yaml:",pos"`
	Version     int           `yaml:"version,required" min:"1" max:"1" doc:"The version of the recipe language."`
	Name        Name          `yaml:"name,required" doc:"What the recipe is called in reports and history."`
	Description string        `yaml:"description" doc:"What it does and when to use it."`
	Examples    []string      `yaml:"examples" doc:"Command lines for its help. They are not inherited under a new name."`
	Aliases     Names         `yaml:"aliases" doc:"Other names that run it. They are not inherited."`
	Extends     Name          `yaml:"extends" written:"recipe or list of recipes" doc:"What to start from, merged in order. Each is a name, a path or {git: URL, commit: FULL_ID, path: FILE}."`
	Inputs      []Field       `yaml:"inputs" doc:"Typed values that become flags."`
	Subject     SubjectRules  `yaml:"subject" doc:"How the thing under review is chosen."`
	Context     Names         `yaml:"context" doc:"Files or globs, from the top of the repository, for every prompt."`
	Severity    SeverityRules `yaml:"severity" doc:"What each severity means for this product. Reviewers are told, and judges apply it."`
	Roles       []Role        `yaml:"roles" doc:"Who takes part."`
	Steps       []Step        `yaml:"steps,required" doc:"What happens, top to bottom."`
	DropIf      Cond          `yaml:"drop-if" doc:"A condition on one finding; matches become ignored."`
	Memory      MemoryRules   `yaml:"memory" doc:"How findings of a previous review are rechecked, and known ones recognised."`
	Outputs     []Output      `yaml:"outputs" doc:"Named expressions, stored in the result and visible to gate and report."`
	Gate        []Rule        `yaml:"gate" doc:"Rules that fail the run or warn."`
	Report      []Section     `yaml:"report" doc:"Sections that replace the default body of the report."`
	Limits      Limits        `yaml:"limits" doc:"The most that one run may use."`

	// Used holds the recipe that each use step runs, by the step's id. Roles, Memory.By and Gate include what they add.
	Used map[string]*Recipe `yaml:"-"`
	// Files holds the text of every file that was loaded, by the name in its positions.
	Files map[string]string `yaml:"-"`
	// Resolved is the recipe as one YAML document that needs no other file.
	Resolved string `yaml:"-"`
}

// SubjectRules says how a recipe's subject is chosen and trimmed.
type SubjectRules struct {
	Exclude        Names    `yaml:"exclude" doc:"Globs of files to leave out."`
	Unread         string   `yaml:"unread" enum:"text,any" default:"text" doc:"Which unread files stop a gate, unless they are excluded: text, or any, binaries and submodules too."`
	Attach         bool     `yaml:"attach" default:"true" doc:"Whether files that a text names are sent with it."`
	CommitMessages bool     `yaml:"commit-messages" default:"true" doc:"Whether prompts carry the messages of the commits under review."`
	HouseRules     bool     `yaml:"house-rules" default:"true" doc:"Whether prompts carry the AGENTS.md or CLAUDE.md of the top folder and of each folder above a file of the subject."`
	Default        []string `yaml:"default" enum:"staged,working,branch,commit" default:"[staged, working, branch, commit]" doc:"With no subject given, the first of these changes that is not empty. An empty list asks for a subject."`
}

// SeverityRules holds a policy's own standard for each severity. Each comes before prr's general one.
type SeverityRules struct {
	Critical Text `yaml:"critical" doc:"What counts as critical."`
	High     Text `yaml:"high" doc:"What counts as high."`
	Medium   Text `yaml:"medium" doc:"What counts as medium."`
	Low      Text `yaml:"low" doc:"What counts as low."`
}

// UnreadAny is the SubjectRules.Unread under which every unread file stops a gate.
const UnreadAny = "any"

// Access is what a model may reach besides its prompt.
type Access string

// The levels of access. No role can ask for AccessWrite: only a step that edits has it.
const (
	AccessNone  Access = "none"
	AccessRead  Access = "read"
	AccessWeb   Access = "web"
	AccessWrite Access = "write"
)

// Role is a part in a review, which a provider is seated to play.
type Role struct {
	Name     Name          `yaml:",key"`
	Title    string        `yaml:"title" doc:"What reports call the role."`
	Persona  Text          `yaml:"persona" doc:"Who the model is and what it looks for. It follows the subject in every prompt."`
	Group    Name          `yaml:"group" doc:"A name for several roles at once. Their model families are kept apart."`
	Paths    Names         `yaml:"paths" doc:"The role's area, as folders or globs from the top of the repository. It is seated only if the subject has files there, and is shown only those."`
	Context  Names         `yaml:"context" doc:"Files or globs, from the top of the repository, for this role's prompts alone."`
	Prefer   Names         `yaml:"prefer" doc:"Providers, as NAME or NAME:MODEL, best first."`
	Fallback Names         `yaml:"fallback" doc:"Providers that stand in when the role's own is down, in place of the config's; [] allows none."`
	Unlike   Name          `yaml:"unlike" doc:"A role whose model family to avoid."`
	Effort   string        `yaml:"effort" doc:"How hard the model should think, in its provider's words."`
	Timeout  time.Duration `yaml:"timeout" doc:"The longest that one call may take."`
	Access   Access        `yaml:"access" enum:"none,read,web" default:"read" doc:"What the model may reach: nothing, the repository where its provider can, or the web."`
	If       Cond          `yaml:"if" doc:"The role is left out unless this holds. It sees inputs and subject."`
	Optional bool          `yaml:"optional" doc:"Leave the role out when no provider that has its access and is not yet in its group is available."`

	// Step is the id of the use step whose recipe has the role, or empty. Name starts with it.
	Step string `yaml:"-"`
}

// Step is one entry of a list of steps. Its one other key names its kind.
type Step struct {
	Pos    Pos    `yaml:",pos"`
	ID     Name   `yaml:"id,required" doc:"The step's name in expressions, as steps.ID."`
	Title  string `yaml:"title" doc:"What progress and reports call the step."`
	If     Cond   `yaml:"if" doc:"The step is skipped unless this holds."`
	Before Name   `yaml:"before" doc:"With extends, the inherited step that this new one goes in front of."`

	// Kinds holds the step's other keys. A valid step has exactly one.
	Kinds Names `yaml:"-"`
	// Decode reads the keys under a kind into a pointer to a tagged struct.
	Decode func(kind string, into any) Problems `yaml:"-"`
}

// Output is a named expression that is stored in the result.
type Output struct {
	Name  Name `yaml:",key"`
	Value Expr `yaml:",value"`
}

// Rule is one rule of a gate. It has either FailIf or WarnIf.
type Rule struct {
	Pos     Pos  `yaml:",pos"`
	FailIf  Cond `yaml:"fail-if" doc:"The run fails if this holds."`
	WarnIf  Cond `yaml:"warn-if" doc:"The report warns if this holds."`
	Message Text `yaml:"message,required" doc:"What to tell the person."`
}

// Section is one section of a recipe's own report. It has either Text or Findings.
type Section struct {
	Pos      Pos    `yaml:",pos"`
	Title    string `yaml:"title" doc:"The heading."`
	If       Cond   `yaml:"if" doc:"The section is left out unless this holds."`
	Text     Text   `yaml:"text" doc:"Markdown."`
	Findings Expr   `yaml:"findings" doc:"An expression that gives a list of findings."`
}

// Limits bounds what one run may use.
type Limits struct {
	Calls     int           `yaml:"calls" default:"500" min:"1" doc:"The most model calls."`
	Cost      float64       `yaml:"cost" min:"0" doc:"The most dollars; no call starts once they are spent. 0 means no limit."`
	Time      time.Duration `yaml:"time" default:"3h" doc:"The longest that the run may take."`
	Parallel  int           `yaml:"parallel" default:"8" min:"1" doc:"The most calls at once."`
	PartChars int           `yaml:"part-chars" default:"120000" min:"200" doc:"The most characters of the subject in one prompt."`
}
