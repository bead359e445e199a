package mockmodel

import "slices"

const (
	bytesPerToken = 4
	maxMarks      = 4
	// lookBack is how many blocks before a mark Anthropic searches for an entry.
	lookBack = 20
)

// minCached is the fewest tokens that a maker caches. OpenRouter is taken to serve Claude. The others cache nothing here.
var minCached = map[Maker]int{Anthropic: 512, OpenRouter: 512, OpenAI: 1024}

// Usage is tokens of input. CacheRead and CacheWrite are parts of Input.
type Usage struct{ Input, CacheRead, CacheWrite int }

// Billed is what the input costs, in uncached tokens: a write costs 1.25 of those, and a read 0.1.
func (u Usage) Billed() float64 {
	return float64(u.Input-u.CacheRead-u.CacheWrite) + 1.25*float64(u.CacheWrite) + 0.1*float64(u.CacheRead)
}

// Usage adds up the requests that a strict server has answered.
func (s *Server) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usage
}

// marks returns the length, in blocks, of each prefix that the request asks to have cached.
func (c *conversation) marks() (marks []int) {
	for i, b := range c.blocks {
		if b.marked || c.implicit && i == len(c.blocks)-1 {
			marks = append(marks, i+1)
		}
	}
	return marks
}

// searches reports whether the service looks for an entry of the first n blocks. OpenAI looks at marks,
// and at the end of each message that could once have had its implicit one.
func (c *conversation) searches(n int) bool {
	if c.maker == OpenAI {
		return slices.Contains(c.marks(), n) || c.implicit && c.blocks[n].role == "assistant"
	}
	return slices.ContainsFunc(c.marks(), func(mark int) bool { return n <= mark && n > mark-lookBack })
}

func (c *conversation) tokens(n int) int {
	size := len(c.tools) + len(c.settings)
	for _, b := range c.blocks[:n] {
		size += len(b.text) + len(b.thinking)
	}
	return size / bytesPerToken
}

// lookUp bills a request by what the cache holds as it arrives, and returns the entries that it will write.
func (s *Server) lookUp(c *conversation) (usage Usage, writes []string) {
	usage.Input = c.tokens(len(c.blocks))
	least, caches := minCached[c.maker]
	if !caches {
		return usage, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for n := 1; n <= len(c.blocks); n++ {
		if c.tokens(n) < least || !c.searches(n) {
			continue
		}
		if key := c.digest(c.tools+c.settings, n); s.cached[key] {
			usage.CacheRead, usage.CacheWrite = c.tokens(n), 0
		} else if slices.Contains(c.marks(), n) {
			usage.CacheWrite, writes = c.tokens(n)-usage.CacheRead, append(writes, key)
		}
	}
	return usage, writes
}

// charge is called as the response starts. Only from then on can other requests read its entries.
func (s *Server) charge(usage Usage, writes []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usage = Usage{s.usage.Input + usage.Input, s.usage.CacheRead + usage.CacheRead, s.usage.CacheWrite + usage.CacheWrite}
	for _, key := range writes {
		s.cached[key] = true
	}
}
