package proc

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSuspectsAreFewOnlyWhenThatIsCertain(t *testing.T) {
	const first = 1 << 23 // past any real id
	assert.Equal(t, []int{first + 1, first + 2}, suspects(first, first+2, 3))
	for name, c := range map[string]struct{ last, forked int }{
		"the ids have started again":    {300, 3},
		"they may have gone all round":  {first + 2, 40_000},
		"many ids were passed over":     {first + 5000, 3},
		"the system counts no forks":    {first + 2, 0},
		"the system names no latest id": {0, 3},
	} {
		assert.Contains(t, suspects(first, c.last, c.forked), os.Getpid(), name)
	}
}

func TestMarkedProcessesAreKilledHoweverManyForksCameBetween(t *testing.T) {
	const mark = "PRR_PROCESS_OF_THE_SWEEP_TEST=1"
	for _, others := range []int{0, fewForks} {
		forksBefore := forks() - others
		cmd := exec.Command("sh", "-c", "echo; read -r _")
		cmd.Env = []string{mark}
		stdin, err := cmd.StdinPipe()
		require.NoError(t, err)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		_, err = stdout.Read(make([]byte, 1)) // it has its environment by now
		require.NoError(t, err)

		killMarked(mark, cmd.Process.Pid-1, forksBefore)
		require.NoError(t, stdin.Close())
		assert.EqualError(t, cmd.Wait(), "signal: killed")
	}
}
