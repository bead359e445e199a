package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
)

// Do performs an effect that is safe to repeat, and journals its result, which must survive
// JSON. A resumed run gets the stored result back, unless input has changed.
func Do[T any](ctx context.Context, f *Frame, name, input string, effect func(context.Context) (T, error)) (T, error) {
	return do(ctx, f.run, f.nextKey(name, input), effect)
}

func do[T any](ctx context.Context, r *run, key string, effect func(context.Context) (T, error)) (T, error) {
	return doUnscreened(ctx, r, key, func(ctx context.Context) (T, error) {
		value, err := effect(ctx)
		if err == nil {
			r.screen.Value(&value)
		}
		return value, err
	})
}

// doUnscreened is for paths that prr goes on to use, which a placeholder would break.
func doUnscreened[T any](ctx context.Context, r *run, key string, effect func(context.Context) (T, error)) (value T, err error) {
	if r.recall(key, &value) {
		return value, nil
	}
	if err := r.backend.do(func() error { value, err = effect(ctx); return err }); err != nil {
		return value, err
	}
	return value, r.remember(key, value)
}

// nextAddress names the step's next effect. Steps are deterministic, so a resumed run gives each the same name.
func (f *Frame) nextAddress() string {
	f.state.effects++
	return fmt.Sprintf("%s/%d", f.address, f.state.effects)
}

// nextKey holds a hash of the input, since a call that is tried again can change all that follows it.
func (f *Frame) nextKey(name, input string) string {
	return name + "/" + f.nextAddress() + "#" + digest(input)
}

func digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:", len(text))
		_, _ = io.WriteString(hash, text) // a hash never fails
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// recall reads a journalled value into a pointer, and reports whether there was one.
func (r *run) recall(key string, into any) bool {
	if r.session.Journal == nil {
		return false
	}
	stored, found := r.session.Journal.Get(key)
	return found && json.Unmarshal(stored, into) == nil
}

func (r *run) remember(key string, value any) error {
	if r.session.Journal == nil {
		return nil
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		err = r.session.Journal.Put(key, encoded)
	}
	if err == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unwritten = cmp.Or(r.unwritten, fmt.Errorf("the run could not be saved: %w", err))
	return r.unwritten
}
