package app

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// maxResultBytes bounds a result that is read from a file.
const maxResultBytes = 256 << 20

// Previous returns the memory of a review, named as a stored run or as the file of a result in JSON.
func (p *Project) Previous(ctx context.Context, ref string) (*schema.Memory, error) {
	info, err := os.Stat(ref)
	if err != nil || info.IsDir() || !strings.ContainsAny(ref, `./\`) { // a branch can bring a file called "last"
		review, err := p.Find(ref)
		if err != nil {
			return nil, fmt.Errorf("--previous takes a run, or a file that --format json wrote: %w", err)
		}
		return memory.Of(review.Result), nil
	}
	if err := p.checkOwnFiles(ctx, ref); err != nil { // as typed, since ".." may follow a link
		return nil, fmt.Errorf("--previous %s: %w", ref, err)
	}
	if info.Size() > maxResultBytes {
		return nil, fmt.Errorf("--previous %s: it is larger than the limit of %d MiB", ref, maxResultBytes>>20)
	}
	data, err := os.ReadFile(ref)
	if err != nil {
		return nil, err
	}
	var result schema.Result
	if err := json.Unmarshal([]byte(plaintext.Decode(data)), &result); err != nil {
		return nil, fmt.Errorf("--previous %s: it is not a result that --format json wrote: %w", ref, err)
	}
	switch {
	case result.Version > schema.ResultVersion:
		return nil, fmt.Errorf("--previous %s: a newer prr wrote it; upgrade prr, or review without it", ref)
	case result.Version < 1 || result.Outcome == "":
		return nil, fmt.Errorf("--previous %s: it is not a result that --format json wrote", ref)
	}
	return memory.Of(&result), nil
}
